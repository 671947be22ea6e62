package ledger

import (
	"bytes"
	"encoding/json"
	"net/http"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/provider"
	"github.com/toolfault/toolfault/internal/redact"
	"github.com/toolfault/toolfault/internal/wire"
)

// recordable returns a reply as it is to be stored. A model's is no JSON-RPC
// message, so it becomes the result of one. Its stream is put together first,
// since a secret that is spread over several events could not be redacted.
func recordable(c *call.Call, reply call.Reply) call.Reply {
	if c.Target != call.LLMChat || reply.Status >= http.StatusMultipleChoices {
		return reply
	}
	result := wire.Trim(reply.Body)
	if provider.IsStream(reply.Header) && len(result) > 0 {
		result, _ = json.Marshal(provider.ReadStream(reply.Body)) // its one raw member was validated
	}
	if wire.Valid(result) {
		reply.Body = wire.ResultMessage(nil, result)
	}
	return reply
}

// withoutSecrets replaces a call's own credentials in an event's line, whatever
// they look like. A short one, such as a test's "key", would hit ordinary words.
func withoutSecrets(line []byte, secrets []string) []byte {
	const shortest = 8
	for _, secret := range secrets {
		if escaped := bytes.Trim(wire.Quote(secret), `"`); len(secret) >= shortest && bytes.Contains(line, escaped) {
			line = bytes.ReplaceAll(line, escaped, []byte(redact.Placeholder(secret)))
		}
	}
	return line
}
