// Package answer finds an agent's final answer in whatever it printed: plain text, a CLI agent's JSON
// output, or a chat transcript.
package answer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// An Answer is what an agent said, and what it was told.
type Answer struct {
	// Text is the agent's final words. It is empty for a transcript that has none.
	Text string
	// Prompt is the system and user messages, where the input has them.
	Prompt string
}

// Extract reads an agent's output. The answer of a transcript is the assistant's
// text after the last tool call of the last turn. Any other input, JSON
// included, is the answer as it stands.
//
// A path that isn't empty is a gjson path to the answer, and the only cause of an error.
func Extract(data []byte, path string) (Answer, error) {
	text := decode(data)
	values := jsonValues(text)
	chat := readTranscript(values)
	if path != "" {
		found, err := lookUp(slices.Collect(values), path)
		if err != nil {
			return Answer{}, err
		}
		if inner := readTranscript(slices.Values([]string{found.Raw})); inner.recognised {
			return inner.answer(), nil
		}
		return Answer{Text: withoutReasoning(textOrJSON(found)), Prompt: chat.answer().Prompt}, nil
	}
	if chat.recognised {
		return chat.answer(), nil
	}
	return Answer{Text: withoutReasoning(text)}, nil
}

// lookUp tries the path on each value, last first, and then on the list of
// them all, which is how gjson queries JSON Lines.
func lookUp(values []string, path string) (gjson.Result, error) {
	if len(values) == 0 {
		return gjson.Result{}, fmt.Errorf("the answer path %q needs JSON, but the answer holds none; drop the path to read it as plain text", path)
	}
	listPath, wholeList := strings.CutPrefix(path, "..")
	if !wholeList {
		for _, value := range slices.Backward(values) {
			if found := gjson.Get(value, path); holdsValue(found) {
				return found, nil
			}
		}
	}
	if found := gjson.Get("["+strings.Join(values, ",")+"]", listPath); holdsValue(found) {
		return found, nil
	}
	return gjson.Result{}, fmt.Errorf("the answer path %q finds nothing; %s", path, pathHint(gjson.Parse(values[len(values)-1])))
}

// holdsValue is false for null, and for the empty list that a query without matches gives.
func holdsValue(found gjson.Result) bool {
	return found.Type != gjson.Null && (!found.IsArray() || found.Get("#").Int() > 0)
}

// pathHint suggests how a path into value could begin.
func pathHint(value gjson.Result) string {
	if value.IsArray() {
		return fmt.Sprintf("the JSON is a list of length %d, so begin with an index, or with @reverse.0 for its last item", value.Get("#").Int())
	}
	const maxKeys = 12
	var keys []string
	value.ForEach(func(key, _ gjson.Result) bool {
		keys = append(keys, fmt.Sprintf("%q", key.Str))
		return len(keys) < maxKeys
	})
	if len(keys) == 0 {
		return "the JSON is an empty object"
	}
	return "begin with one of the JSON's keys, such as " + strings.Join(keys, ", ")
}

// textOrJSON returns the text of a string or of content blocks, and other JSON as it stands.
func textOrJSON(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	if !value.IsArray() {
		return value.Raw
	}
	var parts []string
	for block := range items(value) {
		if text, ok := blockText(block); ok {
			parts = append(parts, text)
		} else if !isThought(block) {
			return value.Raw
		}
	}
	return strings.Join(parts, "\n\n")
}
