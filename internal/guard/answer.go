package guard

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/schema"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/ledger"
)

// An outcome is what a reply gives the agent reason to believe.
type outcome int

const (
	// succeeded is a well-formed success.
	succeeded outcome = iota
	// refused is an error that says that the call was not carried out.
	refused
	// turnedAway is a refusal before any work began, for a reason that may pass.
	turnedAway
	// unknown is a failure after which the call may or may not have run.
	unknown
	// malformed is a success that breaks the tool's schema, which most clients report as a failure.
	malformed
	// unrecorded is a success that a read-back doesn't show.
	unrecorded
	// unanswered is no reply at all.
	unanswered
)

// leavesDoubt reports whether a write may have landed without the agent knowing.
func (o outcome) leavesDoubt() bool { return o == unknown || o == malformed || o == unanswered }

// An answer is a reply and what the guards make of it.
type answer struct {
	call.Reply
	outcome outcome
	// shown is the reply as the agent would get it. It is nil if there is none.
	shown *ledger.Message
	// flaw says how a malformed result breaks its schema.
	flaw string
	// worded is set if a guard wrote the reply.
	worded bool
}

// read is the one place that looks at a reply from the faults' side.
func (e *Env) read(ctx context.Context, c *call.Call, reply call.Reply) answer {
	a := answer{Reply: reply, outcome: unanswered}
	switch {
	case ctx.Err() != nil, reply.Ending == call.Silent, reply.Ending == call.Dropped && !e.Remote:
		return a
	case reply.Ending == call.Dropped:
		a.outcome, a.shown = unknown, &ledger.Message{Raw: new("the connection broke")}
		return a
	case exchange.IsInterim(c, call.Reply{Body: reply.Body, Effect: call.Committed}):
		return a
	}
	a.shown = messageOf(reply, e.Now())
	text, told := evidence.Text(a.shown), evidence.ToldBy(c.Tool, c.Arguments, a.shown)
	switch {
	case told == evidence.Success:
		a.outcome = succeeded
		if a.flaw = e.flawOf(c, a.shown.Result); a.flaw != "" {
			a.outcome = malformed
		}
	case reply.Status == http.StatusTooManyRequests, intent.NeverRan(text, c.Arguments),
		reply.Status == http.StatusServiceUnavailable && a.shown.RetryAfter != "":
		a.outcome = turnedAway
	case told == evidence.Refusal:
		a.outcome = refused
	default:
		a.outcome = unknown
	}
	return a
}

func messageOf(reply call.Reply, now time.Time) *ledger.Message {
	m := &ledger.Message{}
	if parts, _ := wire.ParseValid(reply.Body); parts.Result != nil || parts.IsError() {
		m.Result, m.Error = parts.Result, parts.Error
	} else {
		m.Raw = new(string(reply.Body))
	}
	if reply.Status >= http.StatusMultipleChoices {
		m.Status = reply.Status
		if wait := wire.RetryAfter(reply.Header, now); wait > 0 {
			m.RetryAfter = wire.Seconds(wait)
		}
	}
	return m
}

// flawOf says why a client would reject a tool's result, or returns "".
func (e *Env) flawOf(c *call.Call, result []byte) string {
	content, structured := rawjson.Field(result, "content"), rawjson.Field(result, "structuredContent")
	switch {
	case c.Method != call.ToolsCall:
		return ""
	case content == nil && structured == nil, content != nil && content[0] != '[':
		return "it has no list of content"
	case c.Tool.OutputSchema == nil:
		return ""
	case structured == nil:
		return "it lacks the structured content that the tool declares"
	}
	const mostNamed = 5
	var places []string
	for _, violation := range e.schemas.check(c.Tool.OutputSchema, structured) {
		places = append(places, cmp.Or(violation.Path, "its top level"))
	}
	if places = names.Union(places); places == nil {
		return ""
	}
	return "it breaks the tool's schema at " + strings.Join(places[:min(len(places), mostNamed)], ", ")
}

// schemas compiles each schema once.
type schemas struct {
	mu       sync.Mutex
	compiled map[string]*schema.Schema
}

// check finds nothing wrong by a schema that doesn't compile, nor with a value too large to check.
func (s *schemas) check(raw, value []byte) []schema.Violation {
	const largestChecked = 64 << 10
	if len(value) > largestChecked {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	compiled, seen := s.compiled[string(raw)]
	if !seen {
		if s.compiled == nil {
			s.compiled = map[string]*schema.Schema{}
		}
		compiled, _ = schema.Compile(raw)
		s.compiled[string(raw)] = compiled
	}
	if compiled == nil {
		return nil
	}
	return compiled.Check(value)
}
