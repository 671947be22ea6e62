package ledger

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
)

// An entry writes the events of one call.
type entry struct {
	run    *Run
	id     string
	asked  *call.Call
	gaveUp sync.Once

	mu       sync.Mutex
	attempts int64
	servers  []string // those that the agent's call has an attempt at
	held     bool     // a fault has yet to send the call, which will be an attempt of its own
	truths   []truth
	err      error    // the first write that failed
	outline  *outline // nil unless the run has Options.Ended
}

// A truth is a server's answer that is on disk.
type truth struct {
	attempt int64
	reply   call.Reply
	form    messageForm
}

func (r *Run) begin(c *call.Call) (*entry, error) {
	id := r.writer + "." + strconv.FormatInt(r.calls.Add(1), 10)
	e := r.newEvent(callEvent, id)
	e.word("target", string(c.Target))
	e.text("server", c.Server)
	e.word("method", c.Method)
	e.text("tool", c.Tool.Name)
	arguments := r.redactor.JSON(asJSON(c.Arguments))
	e.redacted("arguments", arguments)
	e.guard(c.Guard)
	e.flag("write", c.Tool.Write)
	e.flag("declared_write", c.Tool.Write && intent.NameReads(c.Tool.Name))
	e.flag("idempotent", c.Tool.Idempotent)
	e.text("idempotency_key", c.Tool.IdempotencyKey)
	e.text("read_back", c.Tool.ReadBack)
	if c.Tool.Rules != nil {
		// Redaction could turn an expression into one that doesn't compile.
		rules, _ := json.Marshal(c.Tool.Rules) // it holds nothing that can't be encoded
		e.redacted("rules", rules)
	}
	n := &entry{run: r, id: id, asked: c, outline: r.newOutline(c, arguments)}
	return n, n.write(e)
}

// Note writes at once, so that a fault is on record while it holds a call up.
func (n *entry) Note(note call.Note) {
	if note.Tried != nil {
		n.noteTried(note.Tried)
		return
	}
	if note.Held != nil {
		n.noteHeld(*note.Held)
		return
	}
	if fired := note.Fired; fired != nil {
		n.updateOutline(func(o *outline) {
			o.Faults = append(o.Faults, call.Fault{Scenario: n.run.redactor.Text(fired.Scenario), Kind: fired.Kind})
		})
	}
	e := n.run.newEvent(noteEvent, n.id)
	e.fault("fired", note.Fired)
	e.fault("unfired", note.Unfired)
	if len(note.Changes) > 0 {
		n.addChanges(e, note.Changes)
	}
	if note.Waited > 0 {
		e.number("waited_us", note.Waited.Microseconds())
	}
	if note.Interim != nil {
		e.message("interim", call.Reply{Body: note.Interim})
	}
	if note.Effect != "" {
		e.word("effect", string(note.Effect))
	}
	if act := note.Guarded; act != nil {
		e.begin("guarded", '{')
		e.guard(act.Guard)
		e.word("action", string(act.Action))
		e.end('}')
	}
	e.text("no_failover", note.NoFailover)
	e.flag("undelivered", note.Undelivered)
	_ = n.write(e) // kept as the entry's failure
}

// noteHeld tells a reader that follows the run that an attempt may come after the call's end.
func (n *entry) noteHeld(held bool) {
	n.mu.Lock()
	n.held = held
	n.mu.Unlock()
	kind := releasedEvent
	if held {
		kind = heldEvent
	}
	_ = n.write(n.run.newEvent(kind, n.id)) // kept as the entry's failure
}

func (n *entry) noteTried(c *call.Call) {
	n.mu.Lock()
	delivered := n.held || slices.Contains(n.servers, c.Server)
	n.mu.Unlock()
	if delivered {
		return
	}
	if number, err := n.attempt(c); err == nil {
		n.settle(number, call.Reply{Ending: call.Silent, Effect: call.NotRun})
	}
}

func (e *event) fault(name string, fault *call.Fault) {
	if fault != nil {
		e.begin(name, '{')
		e.text("scenario", fault.Scenario)
		e.word("kind", fault.Kind)
		e.end('}')
	}
}

func (e *event) guard(name string) {
	if name != "" {
		e.word("guard", name)
	}
}

func (n *entry) addChanges(e *event, changes []call.Change) {
	sources := [][]byte{n.asked.Arguments}
	for _, t := range n.stored() {
		sources = append(sources, t.reply.Body)
	}
	redact := n.run.redactor.Changes(sources...)
	e.begin("changes", '[')
	for _, change := range changes {
		from, to := redact(change.Path, asJSON(change.From), asJSON(change.To))
		e.begin("", '{')
		e.text("path", change.Path)
		e.redacted("from", from)
		e.redacted("to", to)
		e.end('}')
	}
	e.end(']')
}

// attempt records a delivery and returns its number, from 1.
func (n *entry) attempt(c *call.Call) (int64, error) {
	n.mu.Lock()
	n.attempts++
	if !c.OtherWriter {
		n.servers = append(n.servers, c.Server)
	}
	number, err := n.attempts, n.err
	n.mu.Unlock()
	if err != nil {
		return 0, err
	}
	e := n.run.newEvent(attemptEvent, n.id)
	e.number("attempt", number)
	e.text("server", c.Server)
	e.flag("other_writer", c.OtherWriter)
	e.guard(c.Guard)
	if c.OtherWriter || c.Tool.Name != n.asked.Tool.Name {
		e.text("tool", c.Tool.Name)
	}
	switch {
	case !c.OtherWriter && bytes.Equal(c.Arguments, n.asked.Arguments):
	case len(c.Arguments) == 0:
		e.redacted("arguments", []byte("null"))
	default:
		e.value("arguments", c.Arguments)
	}
	return number, n.write(e)
}

func (n *entry) settle(attempt int64, reply call.Reply) {
	e := n.run.newEvent(settleEvent, n.id)
	e.number("attempt", attempt)
	e.word("effect", string(reply.Effect))
	if reply.Source != "" {
		e.flag(string(reply.Source), true)
	}
	answered := reply.Err == nil && (reply.Ending == call.Answered || len(reply.Body) > 0)
	var form messageForm
	if answered {
		form = e.message("truth", recordable(n.asked, reply))
	} else if reply.Err != nil {
		e.text("error", reply.Err.Error())
	}
	if n.write(e) == nil && answered {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.truths = append(n.truths, truth{attempt, reply, form})
	}
}

func (n *entry) giveUp() {
	n.gaveUp.Do(func() { _ = n.write(n.run.newEvent(gaveUpEvent, n.id)) })
}

func (n *entry) end(ending Ending, reply call.Reply) error {
	e := n.run.newEvent(endEvent, n.id)
	e.word("ending", string(ending))
	gave := n.truthThatIs(reply)
	isShown := ending == Answered || ending == Dropped && n.asked.Target == call.LLMChat && len(reply.Body) > 0
	form := gave.form
	if isShown && gave.attempt > 0 {
		e.number("attempt", gave.attempt)
	} else if isShown {
		form = e.message("shown", recordable(n.asked, reply))
	}
	n.updateOutline(func(o *outline) {
		o.Ending, o.Effect = ending, reply.Effect
		if isShown {
			o.Shown = form.message()
		} else if gave.attempt > 0 {
			o.Truth = form.message()
		}
	})
	return n.write(e)
}

// truthThatIs returns the stored truth that equals this reply. If there is none, its attempt is 0.
func (n *entry) truthThatIs(reply call.Reply) truth {
	status, retryAfter := httpFailure(reply)
	for _, t := range n.stored() {
		if s, r := httpFailure(t.reply); s == status && r == retryAfter && bytes.Equal(t.reply.Body, reply.Body) {
			return t
		}
	}
	return truth{}
}

func (n *entry) stored() []truth {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.truths
}

func (n *entry) write(e *event) error {
	e.line = withoutSecrets(e.line, n.asked.Secrets)
	err := e.writeTo(n.run.events)
	if err != nil {
		n.mu.Lock()
		defer n.mu.Unlock()
		if n.err == nil {
			n.err = err
		}
	}
	return err
}

func (n *entry) failure() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.err
}
