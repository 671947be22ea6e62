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
	// Prompt is the system and user messages before the agent's first turn, where the input has them.
	Prompt string
	// Conversation is set if there was more than one turn, or the only one was unfinished.
	Conversation *Conversation
	// Unknown is set for JSON in which we can't tell the agent's words. Text is then all of it.
	Unknown bool
}

// Extract reads an agent's output. The answer of a transcript is the assistant's last
// words in the last turn. Text and a small JSON object are the answer as they stand.
//
// A path that isn't empty is a gjson path to the answer, and the only cause of an error.
func Extract(data []byte, path string) (Answer, error) {
	text := decode(data)
	values := slices.Collect(jsonValues(text))
	chat := readTranscript(values, nil)
	if path != "" {
		found, err := lookUp(values, path)
		if err != nil {
			return Answer{}, err
		}
		if inner := readTranscript([]string{found.Raw}, nil); inner.understood() {
			return inner.answer(), nil
		}
		around := chat.answer()
		return Answer{Text: withoutReasoning(textOrJSON(found)), Prompt: around.Prompt + around.Conversation.ToldAfter(0)}, nil
	}
	if !chat.understood() {
		plain := readAsItStands(text, values)
		plain.Unknown = plain.Unknown || chat.recognised && chat.strangeSpeaker
		return plain, nil
	}
	switch line := brokenLastLine(text); {
	case strings.HasSuffix(line, "}") && strings.Count(line, "{") == strings.Count(line, "}"):
		return Answer{Text: text, Unknown: true}, nil // it is malformed and not cut short, so it may be the answer
	case line != "" && !chat.turnOver:
		chat.breakOff()
	}
	return chat.answer(), nil
}

// brokenLastLine returns the last line if it only begins as a JSON object, or "".
func brokenLastLine(text string) string {
	text = strings.TrimSpace(text)
	line := strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
	if _, whole := leadingValue(line, true); whole || !strings.HasPrefix(line, `{"`) {
		return ""
	}
	return line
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
