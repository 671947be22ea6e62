package ledger

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/redact"
)

// recordable returns a reply as it is to be stored. A model's is no JSON-RPC
// message, so it becomes the result of one. Its stream is put together first,
// since a secret that is spread over several events could not be redacted.
func recordable(c *call.Call, reply call.Reply) call.Reply {
	if c.Target != call.LLMChat || reply.Status >= http.StatusMultipleChoices {
		return reply
	}
	result := wire.Trim(reply.Body)
	if api.IsStream(reply.Header) && len(result) > 0 {
		result, _ = json.Marshal(api.ReadStream(reply.Body)) // its one raw member was validated
	}
	if rawjson.Valid(result) {
		reply.Body = wire.ResultMessage(nil, result)
	}
	return reply
}

// withoutSecrets replaces a call's own credentials in an event's line, whatever
// they look like. A short one, such as a test's "key", would hit ordinary words.
func withoutSecrets(line []byte, secrets []string) []byte {
	const shortest = 8
	for _, secret := range secrets {
		if len(secret) < shortest {
			continue
		}
		// No encoder escapes letters and digits, so most lines are ruled out cheaply.
		words := strings.FieldsFunc(secret, func(r rune) bool { return !names.IsAlphanumeric(r) })
		if slices.ContainsFunc(words, func(word string) bool { return !bytes.Contains(line, []byte(word)) }) {
			continue
		}
		pattern, placeholder := spellings(secret), []byte(redact.Placeholder(secret))
		line = changeStrings(line, func(text []byte) []byte { return pattern.ReplaceAllLiteral(text, placeholder) })
	}
	return line
}

// spellings matches a text inside a JSON string, however and however often it was escaped.
func spellings(text string) *regexp.Regexp {
	var pattern strings.Builder
	// A last backslash could not be told from the start of the next escape.
	for _, r := range cmp.Or(strings.TrimRight(text, `\`), text) {
		if names.IsAlphanumeric(r) {
			pattern.WriteRune(r)
		} else {
			fmt.Fprintf(&pattern, `(?:\\+u(?i:%04x)|\\*\x{%[1]x})`, r)
		}
	}
	return regexp.MustCompile(pattern.String())
}

// changeStrings edits the insides of a line's strings. A key such as 12345678
// may also occur in a number, where a placeholder would spoil the line.
func changeStrings(line []byte, change func([]byte) []byte) (changed []byte) {
	done, inside := 0, false
	for i := 0; i < len(line); i++ {
		switch {
		case line[i] == '\\':
			i++
		case line[i] == '"' && inside:
			changed, done, inside = append(changed, change(line[done:i])...), i, false
		case line[i] == '"':
			changed, done, inside = append(changed, line[done:i+1]...), i+1, true
		}
	}
	return append(changed, line[done:]...)
}
