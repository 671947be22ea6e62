package evidence

import (
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/ledger"
)

// A vocabulary holds the UUIDs that the agent was given. Those name things; any
// other it may have made up for the one call.
type vocabulary map[string]bool

func newVocabulary(prompt string) vocabulary {
	v := vocabulary{}
	v.add(prompt)
	return v
}

func (v vocabulary) learn(m *ledger.Message) {
	if m != nil && !IsError(m) {
		v.add(rawjson.View(m.Result))
	}
}

func (v vocabulary) add(text string) {
	const length, firstDash = 36, 8
	for at := firstDash; at < len(text); at++ {
		next := strings.IndexByte(text[at:], '-')
		if next < 0 {
			return
		}
		at += next
		if start := at - firstDash; start+length <= len(text) && names.IsUUID(text[start:start+length]) {
			v[strings.ToLower(text[start:start+length])] = true
		}
	}
}

// fingerprint masks only what the agent could have made up on the spot. To mask
// more would take two different writes for one and its retry.
func (v vocabulary) fingerprint(r *ledger.Record) string {
	masked := intent.Fingerprint(r.Arguments, r.IdempotencyKey, func(name, value string) bool {
		if names.IsUUID(value) {
			return v[strings.ToLower(value)]
		}
		return !intent.NamesTheMoment(name) && !isAboutNow(value, r.Time)
	})
	if intent.IsBlank(masked) {
		// A call such as delete(id) says nothing else, so there the id is the point.
		return intent.Fingerprint(r.Arguments, r.IdempotencyKey, func(_, value string) bool { return names.IsUUID(value) })
	}
	return masked
}

// isAboutNow tells a clock's reading from a chosen time, such as a meeting's.
func isAboutNow(timestamp string, now time.Time) bool {
	_, fraction, _ := strings.Cut(timestamp, ".")
	if digits := len(fraction) - len(strings.TrimLeft(fraction, "0123456789")); strings.Trim(fraction[:digits], "0") != "" {
		return true
	}
	stated, err := time.Parse(time.RFC3339, timestamp)
	return err == nil && stated.Sub(now).Abs() < time.Minute
}
