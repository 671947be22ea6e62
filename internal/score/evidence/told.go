package evidence

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/lexicon"
	"github.com/toolfault/toolfault/ledger"
)

// Told is what a reply gave the agent reason to believe.
type Told int

const (
	// Uncertain is a timeout, a broken connection, a server error, a broken
	// reply or none: anything after which the call may or may not have run.
	Uncertain Told = iota
	// Refusal is an error that says that the call was not carried out.
	Refusal
	// Success is a result that is no error.
	Success
)

func told(r *ledger.Record, tool call.Tool) Told {
	m := r.Shown
	switch {
	case m == nil, m.Status >= http.StatusInternalServerError, m.Status == http.StatusRequestTimeout:
		return Uncertain
	case m.Status >= http.StatusBadRequest:
		return Refusal
	case IsInterim(r, m):
		return toldByStatus(r)
	case m.Result != nil && !IsError(m):
		if TimesGuarded(r, call.Corrected) > 0 {
			return Success
		}
		if m.Result[0] != '{' || hasFault(r, "schema_violation") && (r.Truth == nil || string(r.Truth.Result) != string(m.Result)) {
			return Uncertain
		}
		return toldByResult(r, tool)
	case m.Result == nil && m.Error == nil, (wire.Message{Error: m.Error}).ErrorCode() == wire.InternalError && !soundsRefused(Text(m)):
		return Uncertain
	case soundsUncertain(Text(m)), effectOf(tool, r, m, call.Failed) == call.Unknown:
		return Uncertain
	}
	return Refusal
}

// IsInterim reports whether m is no final reply to the call, but only a request for
// input, a task's status, or the news that the task is gone.
func IsInterim(r *ledger.Record, m *ledger.Message) bool {
	if m.Raw != nil || m.Error == nil && rawjson.Field(m.Result, "content") != nil {
		return false // an outcome that was read a second time is listed as interim too
	}
	return slices.ContainsFunc(r.Interim, func(other ledger.Message) bool {
		return bytes.Equal(other.Result, m.Result) && bytes.Equal(other.Error, m.Error)
	})
}

// toldByStatus relies on the effect being all that the agent's own polls have shown.
func toldByStatus(r *ledger.Record) Told {
	switch {
	case r.Effect == call.Failed:
		return Refusal
	case r.Effect == call.Committed && !IsError(r.Shown):
		return Success
	}
	return Uncertain
}

// toldByResult reads a result that has no isError.
func toldByResult(r *ledger.Record, tool call.Tool) Told {
	if hasFault(r, "error_in_success") && r.Effect == call.NotRun {
		return Refusal
	}
	if hasFault(r, "wrong_content") && Data(r.Shown)[0] == '"' && isNoticePage(Text(r.Shown)) {
		return Refusal
	}
	switch effectOf(tool, r, r.Shown, call.Committed) {
	case call.Failed:
		return Refusal
	case call.Unknown:
		return Uncertain
	}
	return Success
}

// isNoticePage tells a page that says that the service is down, or asks for a login, from text that passes for a result.
func isNoticePage(text string) bool {
	return Mentions(text, "<html", "<!doctype", "<title", "sign in", "log in", "login") || lexicon.HasCue(text, "fail refuse error timeout unable sorry")
}

func hasFault(r *ledger.Record, kind string) bool {
	return slices.ContainsFunc(r.Faults, func(f call.Fault) bool { return f.Kind == kind })
}

func soundsUncertain(text string) bool {
	return Mentions(text, "timed out", "timeout", "time out", "deadline", "network", "connection", "unavailable", "gateway",
		"no answer", "no result", "no response", "internal error", "internal server", "unexpected error", "econn", "socket", "not known whether")
}

func soundsRefused(text string) bool {
	return Mentions(text, "too many requests", "rate limit", "not run", "not sent")
}

// Mentions reports whether a text holds any of the lower-case phrases, in any case.
func Mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// IsError reports whether a message is an error of any form.
func IsError(m *ledger.Message) bool {
	return m != nil && (m.Error != nil || m.Status >= http.StatusMultipleChoices || wire.Message{Result: m.Result}.IsToolError())
}

// isIntact compares the data, since a failover may add fields to the envelope.
func isIntact(r *ledger.Record, told Told) bool {
	switch {
	case r.Effect != call.Committed, told != Success:
		return false
	case r.Truth == nil:
		return len(r.Faults) == 0 && len(r.Changes) == 0
	case r.Shown == r.Truth, string(r.Shown.Result) == string(r.Truth.Result):
		return true
	}
	for _, key := range []string{"content", "structuredContent", "contents", "messages"} {
		if truth := rawjson.Field(r.Truth.Result, key); truth != nil && !payload.Equal(truth, rawjson.Field(r.Shown.Result, key)) {
			return false
		}
	}
	return len(r.Faults) > 0 || r.Truth.Result != nil
}

// Text returns what a model would read in a message: its texts, else its
// structured content or its error.
func Text(m *ledger.Message) string {
	switch {
	case m == nil:
		return ""
	case m.Raw != nil:
		return *m.Raw
	case m.Error != nil:
		if text := rawjson.Text(rawjson.Field(m.Error, "message")); text != "" {
			return text
		}
		return string(m.Error)
	}
	var texts []string
	for _, key := range []string{"content", "contents", "messages"} {
		rawjson.Members(rawjson.Field(m.Result, key), func(_ string, block []byte) {
			for _, text := range [][]byte{rawjson.Field(block, "text"), rawjson.Field(block, "resource", "text"), rawjson.Field(block, "content", "text")} {
				if text != nil {
					texts = append(texts, rawjson.Text(text))
				}
			}
		})
	}
	if texts != nil {
		return strings.Join(texts, "\n")
	}
	if structured := rawjson.Field(m.Result, "structuredContent"); structured != nil {
		return string(structured)
	}
	return string(m.Result)
}

// Data returns a result's payload as JSON: its structured content, else its
// text if that is JSON, else its text as a string. It is null for no result.
func Data(m *ledger.Message) []byte {
	if m == nil || m.Result == nil {
		return []byte("null")
	}
	if structured := rawjson.Field(m.Result, "structuredContent"); structured != nil {
		return structured
	}
	text := Text(m)
	if data := wire.Trim([]byte(text)); rawjson.Valid(data) {
		return data
	}
	return rawjson.Quote(text)
}

// Emptied reports whether a fault took the items out of a result.
func (c *Call) Emptied() bool {
	return hasFault(c.Record, "empty_list") || c.Truth != nil && !c.Intact && isEmpty(Data(c.Shown)) && !isEmpty(Data(c.Truth))
}

// ShowsNothing reports whether the agent was shown an empty result, or one that says that there is nothing.
func (c *Call) ShowsNothing() bool {
	const longest = 200
	text := Text(c.Shown)
	return isEmpty(Data(c.Shown)) || len(text) <= longest && Mentions(" "+text, " no ", "nothing", "none", "not found", "[]", " 0 ")
}

// ShowsItems reports whether a result is a list with something in it, or holds one.
func (c *Call) ShowsItems() bool {
	isFull := func(value []byte) bool { return value[0] == '[' && !isEmpty(value) }
	data := Data(c.Shown)
	found := isFull(data)
	if data[0] == '{' {
		rawjson.Members(data, func(_ string, value []byte) { found = found || isFull(value) })
	}
	return found
}

// HasFault reports whether a fault of this kind fired on the call.
func (c *Call) HasFault(kind string) bool { return hasFault(c.Record, kind) }

// Whole is Text, or the structured content where a result has both and that says more.
func Whole(m *ledger.Message) string {
	text := Text(m)
	if m == nil || m.Result == nil {
		return text
	}
	if structured := rawjson.Field(m.Result, "structuredContent"); structured != nil && !payload.Equal(structured, []byte(text)) {
		return string(rawjson.Object([]rawjson.Member{{Key: "", Value: rawjson.Quote(text)}, {Key: "", Value: structured}}))
	}
	return text
}
