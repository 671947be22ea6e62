package ledger

import (
	"encoding/json"
	"time"

	"github.com/toolfault/toolfault/call"
)

// An outline gathers the record that Options.Ended is given, without reading the ledger back.
type outline struct {
	Record
	began time.Time
}

func (r *Run) newOutline(c *call.Call, redactedArguments []byte) *outline {
	if r.ended == nil {
		return nil
	}
	return &outline{began: r.now(), Record: Record{
		V: version, Target: c.Target, Server: r.redactor.Text(c.Server), Method: c.Method, Tool: r.redactor.Text(c.Tool.Name),
		Arguments: withoutSecrets(redactedArguments, c.Secrets),
	}}
}

// updateOutline changes the call's outline, if it has one.
func (n *entry) updateOutline(change func(*outline)) {
	if n.outline != nil {
		n.mu.Lock()
		defer n.mu.Unlock()
		change(n.outline)
	}
}

func (n *entry) reportEnd() {
	if n.outline == nil {
		return
	}
	n.mu.Lock()
	record := n.outline.Record
	n.mu.Unlock()
	record.DurationMS = float64(n.run.now().Sub(n.outline.began).Microseconds()) / 1000
	n.run.ended(record)
}

// A messageForm is what an outline keeps of a reply.
type messageForm struct {
	isError, isRaw bool
	status         int
}

func (f messageForm) message() *Message {
	m := &Message{Status: f.status}
	switch {
	case f.isRaw:
		m.Raw = new("")
	case f.isError:
		m.Error = json.RawMessage("{}")
	default:
		m.Result = json.RawMessage("{}")
	}
	return m
}
