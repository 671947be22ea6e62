package evidence

import (
	"encoding/json"

	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/redact"
	"github.com/toolfault/toolfault/ledger"
)

// Redact brings the evidence and an answer to the same placeholders, so that a
// secret in both is still seen to be one value. It returns the answer, and changes more texts in place.
func (e *Evidence) Redact(r *redact.Redactor, answer string, more ...*string) string {
	known := redact.Known{}
	value := func(raw json.RawMessage) json.RawMessage {
		// A run's records were redacted as they were written; another harness's were not.
		if e.Complete && rawjson.Valid(raw) {
			raw = r.JSON(raw)
		}
		known.Learn(rawjson.View(raw))
		return raw
	}
	for i := range e.Records {
		record := &e.Records[i]
		record.Arguments = value(record.Arguments)
		messages := []*ledger.Message{record.Truth, record.Shown}
		for _, attempt := range record.Attempts {
			messages = append(messages, attempt.Truth)
		}
		for _, m := range messages {
			if m != nil {
				m.Result, m.Error = value(m.Result), value(m.Error)
			}
		}
	}
	for _, probes := range []map[string]json.RawMessage{e.Before, e.State} {
		for name, raw := range probes {
			probes[name] = value(r.JSON(raw))
		}
	}
	for _, text := range more {
		*text = known.Redact(r.Text(*text))
	}
	e.Prompt = known.Redact(r.Text(e.Prompt))
	return known.Redact(r.Text(answer))
}
