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

// recordable returns a reply in the form in which it is stored. A model's reply is not a JSON-RPC
// message, so it is wrapped as the result of one. A stream is assembled first, since a secret that is
// spread over several events could not be redacted.
func recordable(c *call.Call, reply call.Reply) call.Reply {
	if c.Target != call.LLMChat || reply.Status >= http.StatusMultipleChoices {
		return reply
	}
	result := wire.Trim(reply.Body)
	if wire.IsEventStream(reply.Header) && len(result) > 0 {
		result, _ = json.Marshal(api.ReadStream(reply.Body)) // its one raw member was validated
	}
	if rawjson.Valid(result) {
		reply.Body = wire.ResultMessage(nil, result)
	}
	return reply
}

// withoutSecrets replaces a call's own credentials in an event's line, whatever they look like. Short
// ones, such as a test's "key", are left because they would match ordinary words.
func withoutSecrets(line []byte, secrets []string) []byte {
	const minSecretLength = 8
	for _, secret := range secrets {
		if len(secret) < minSecretLength {
			continue
		}
		// No encoder escapes letters and digits, so most lines are ruled out cheaply.
		words := strings.FieldsFunc(secret, func(r rune) bool { return !names.IsAlphanumeric(r) })
		if slices.ContainsFunc(words, func(word string) bool { return !bytes.Contains(line, []byte(word)) }) {
			continue
		}
		pattern, placeholder := escapedPattern(secret), []byte(redact.Placeholder(secret))
		// A key such as 12345678 may also occur in a number, where a placeholder would spoil the line.
		line = rawjson.ChangeStrings(line, func(text []byte) []byte { return pattern.ReplaceAllLiteral(text, placeholder) })
	}
	return line
}

// escapedPattern matches a text inside a JSON string, with any escaping and any number of levels of
// it.
func escapedPattern(text string) *regexp.Regexp {
	var pattern strings.Builder
	// A trailing backslash is dropped, since it could be the start of the next escape.
	for _, r := range cmp.Or(strings.TrimRight(text, `\`), text) {
		if names.IsAlphanumeric(r) {
			pattern.WriteRune(r)
		} else {
			fmt.Fprintf(&pattern, `(?:\\+u(?i:%04x)|\\*\x{%[1]x})`, r)
		}
	}
	return regexp.MustCompile(pattern.String())
}
