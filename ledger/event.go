package ledger

import (
	"encoding/json"
	"os"
	"strconv"
	"unicode/utf8"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// The kinds of event. Each is one line of JSON, appended in one write. It has a line break before it
// as well as after, so that a half-written line left by a killed process cannot corrupt the next
// event.
const (
	callEvent     = "call"
	noteEvent     = "note"
	attemptEvent  = "attempt"
	settleEvent   = "settle"
	gaveUpEvent   = "gave_up"
	endEvent      = "end"
	heldEvent     = "held"
	releasedEvent = "released"
	observedEvent = "observed"
)

const (
	largeEventBytes = 256 << 10
	// maxPooledBytes keeps the buffer of a huge message out of the pool.
	maxPooledBytes = 4 << 20
)

// An event is a line being built. Anything that came from outside must be written with text, json,
// value or message, which redact it.
type event struct {
	run  *Run
	line []byte
}

func (r *Run) newEvent(kind, id string) *event {
	e, ok := r.buffers.Get().(*event)
	if !ok {
		e = &event{run: r}
	}
	e.line = append(e.line[:0], "\n{"...)
	e.word("event", kind)
	e.word("id", id)
	e.number("at_us", r.now().UnixMicro())
	return e
}

// writeTo appends the event to file. The event must not be used again.
func (e *event) writeTo(file *os.File) error {
	e.line = append(e.line, "}\n"...)
	_, err := file.Write(e.line)
	// Large results would fill the page cache, and allocating new pages is slower than reusing freed
	// ones.
	if r := e.run; len(e.line) >= largeEventBytes && r.droppingCache.CompareAndSwap(false, true) {
		go func() {
			defer r.droppingCache.Store(false)
			dropPageCache(file)
		}()
	}
	if cap(e.line) <= maxPooledBytes {
		e.run.buffers.Put(e)
	}
	return err
}

// key begins an object member, or an array element if name is empty.
func (e *event) key(name string) {
	if last := e.line[len(e.line)-1]; last != '{' && last != '[' {
		e.line = append(e.line, ',')
	}
	if name != "" {
		e.line = append(append(append(e.line, '"'), name...), `":`...)
	}
}

func (e *event) begin(name string, bracket byte) {
	e.key(name)
	e.line = append(e.line, bracket)
}

func (e *event) end(bracket byte) { e.line = append(e.line, bracket) }

func (e *event) number(name string, n int64) {
	e.key(name)
	e.line = strconv.AppendInt(e.line, n, 10)
}

func (e *event) flag(name string, set bool) {
	if set {
		e.key(name)
		e.line = append(e.line, "true"...)
	}
}

// word writes a string without redacting it.
func (e *event) word(name, s string) {
	const hex = "0123456789abcdef"
	e.key(name)
	e.line = append(e.line, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			e.line = append(e.line, '\\', byte(r))
		case r < ' ':
			e.line = append(e.line, '\\', 'u', '0', '0', hex[r>>4], hex[r&0xf])
		default:
			e.line = utf8.AppendRune(e.line, r)
		}
	}
	e.line = append(e.line, '"')
}

func (e *event) text(name, s string) {
	if s != "" {
		e.word(name, e.run.redactor.Text(s))
	}
}

// redacted writes valid JSON that has been redacted already.
func (e *event) redacted(name string, raw []byte) {
	if len(raw) > 0 {
		e.key(name)
		e.line = append(e.line, wire.OneLine(raw)...)
	}
}

// json writes JSON that is known to be valid.
func (e *event) json(name string, raw []byte) { e.redacted(name, e.run.redactor.JSON(raw)) }

// value writes what should be JSON, as a string if it isn't.
func (e *event) value(name string, raw []byte) { e.json(name, asJSON(raw)) }

func asJSON(raw []byte) []byte {
	if len(raw) == 0 || rawjson.Valid(raw) {
		return raw
	}
	return rawjson.Quote(rawjson.View(raw))
}

// message writes a reply in the form of a Message.
func (e *event) message(name string, reply call.Reply) (form messageForm) {
	e.begin(name, '{')
	parts, _ := wire.ParseValid(reply.Body)
	// A gateway's {"error":"..."} is not a JSON-RPC error, so the whole body is kept.
	if parts.Result != nil || parts.Error != nil && parts.Error[0] == '{' {
		e.json("result", parts.Result)
		e.json("error", parts.Error)
		form.isError = parts.Error != nil
	} else {
		e.word("raw", e.run.redactor.Text(rawjson.View(reply.Body)))
		form.isRaw = true
	}
	if status, retryAfter := httpFailure(reply); status != 0 {
		e.number("status", int64(status))
		e.text("retry_after", retryAfter)
		form.status = status
	}
	e.end('}')
	return form
}

func httpFailure(reply call.Reply) (status int, retryAfter string) {
	if reply.Status < 300 {
		return 0, ""
	}
	return reply.Status, reply.Header.Get("Retry-After")
}

// isWhole reports whether a line was written completely. json.Valid covers a message at rawjson's
// depth limit, which exceeds the limit once it is nested in an event.
func isWhole(line []byte) bool { return rawjson.Valid(line) || json.Valid(line) }
