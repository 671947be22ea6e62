package answer

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/names"
)

// maxOwnJSON is the size up to which a lone JSON value may be the answer itself.
const maxOwnJSON = 4 << 10

var opensObject = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\[\s*)?\{\s*"`) })

// readAsItStands reads output that is no known transcript. Values are the JSON on its lines.
func readAsItStands(text string, values []string) Answer {
	text = withoutReasoning(text)
	if words := withoutLogs(text, values); words != "" && words != text {
		text, values = words, slices.Collect(jsonValues(words))
	}
	if opensObject().MatchString(text) && (len(values) == 0 || !strings.HasPrefix(text, values[0])) {
		// A model's slip, such as a line break in a string, is forgiven. Output that was cut short is not.
		if !strings.Contains(text[max(0, strings.LastIndex(text, `"`)):], "}") {
			return Answer{Text: text, Unknown: true}
		}
		values = []string{text}
	}
	size, wrapped := 0, 0
	for _, value := range values {
		size += len(value)
		if hasMetadata(gjson.Parse(value), 0) {
			wrapped++
		}
	}
	// Prose may quote a result or two. It isn't mostly JSON, unless it goes on around one long value.
	const quotedAtMost = 3
	isJSON := size*2 > len(text) && (len(values) > 1 || strings.HasPrefix(text, values[0]) || strings.HasSuffix(text, values[len(values)-1]) || size*10 > len(text)*9)
	isOwn := len(values) == 1 && size <= maxOwnJSON && wrapped == 0 && !gjson.Get(values[0], "0").IsObject()
	return Answer{Text: text, Unknown: isJSON && !isOwn || wrapped > quotedAtMost}
}

// withoutLogs drops the lines of a structured logger.
func withoutLogs(text string, values []string) string {
	var kept strings.Builder
	for _, value := range values {
		line := gjson.Parse(value)
		if firstOf(line, "level", "levelname", "severity").Exists() && firstOf(line, "msg", "message", "event").Type == gjson.String {
			before, after, _ := strings.Cut(text, value)
			kept.WriteString(before)
			text = after
		}
	}
	return strings.TrimSpace(kept.String() + text)
}

// metadataWords are in the keys that a program, and not a model, puts around an answer.
const metadataWords = "session thread conversation trace span request event run step uuid usage tokens model timestamp ts duration latency elapsed meta metadata"

// machineID fits a UUID, a long hash, and the likes of evt_01HZX4.
var machineID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([0-9a-fA-F-]{16,}|[a-z]+_[A-Za-z_-]*\d[\w-]{4,})$`)
})

// hasMetadata reports whether JSON has ids or figures that the agent may never have said.
func hasMetadata(value gjson.Result, depth int) (found bool) {
	if value.Type != gjson.JSON || depth > maxDepth {
		return machineID().MatchString(value.Str)
	}
	value.ForEach(func(key, member gjson.Result) bool {
		isMetadata := slices.ContainsFunc(names.Words(key.Str), func(word string) bool { return names.Among(word, metadataWords) })
		found = isMetadata || key.Str == "id" && member.Type == gjson.String && depth == 0 || hasMetadata(member, depth+1)
		return !found
	})
	return found
}
