// Package fallback is the stage that turns to a secondary server when the
// primary is out of service, and only where that can't repeat a write.
package fallback

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// defaultTimeout is half of what the official clients wait, which leaves the
// secondary the other half.
const defaultTimeout = 30 * time.Second

// Rules say when a call goes to the secondary, and in what form.
type Rules struct {
	// Tools maps the primary's tools to the secondary's. One that isn't listed
	// keeps its name and arguments.
	Tools map[string]Mapping
	// OnToolError counts the tool's own error as a reason.
	OnToolError bool
	// AlwaysWrites sends a write to the secondary even if it may have landed.
	AlwaysWrites bool
	// Timeout bounds the wait for the primary, for a call that may be sent
	// twice. Zero means 30 seconds.
	Timeout time.Duration
}

// A Secondary is the stage that leads to the second server.
type Secondary struct {
	call.Stage
	Name string
	// Tool describes one of its tools. It reports false only if the server is
	// known not to have it.
	Tool func(ctx context.Context, name string) (call.Tool, bool)
}

// State holds small values for all processes of a run.
type State interface {
	// Update replaces the value under key in one step, and returns the new one.
	Update(key string, change func(old []byte) []byte) ([]byte, error)
}

// New returns the stage that chooses between primary and secondary.
func New(primary call.Stage, secondary Secondary, rules Rules, state State) call.Stage {
	if rules.Timeout <= 0 {
		rules.Timeout = defaultTimeout
	}
	return &stage{primary, secondary, rules, state}
}

type stage struct {
	primary   call.Stage
	secondary Secondary
	rules     Rules
	state     State
}

func (s *stage) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	if !call.IsCall(c.Method) {
		return s.primary.RoundTrip(ctx, c)
	}
	moved, err := s.hasMoved(c)
	if err != nil {
		return unsafeToChoose(c, err)
	}
	if moved {
		if mapped, served := s.forSecondary(ctx, c); served {
			return s.trySecondary(ctx, c, mapped)
		}
	}

	first, doubts, err := s.tryPrimary(ctx, c)
	if err != nil {
		return unsafeToChoose(c, err)
	}
	if ctx.Err() != nil || c.Agent.Engaged() || !s.isReason(first) {
		return first
	}
	stay := func(reason string) call.Reply {
		c.Journal.Note(call.Note{NoFailover: reason})
		return first
	}
	if first.Effect != call.NotRun && !s.mayRepeat(c.Tool) {
		return stay("it may have reached " + c.Server)
	}
	if doubts > 0 {
		return stay("an earlier try may have landed on " + c.Server)
	}
	mapped, served := s.forSecondary(ctx, c)
	if !served {
		return stay(fmt.Sprintf("%s has no tool %s", s.secondary.Name, cmp.Or(s.rules.Tools[c.Tool.Name].Name, c.Tool.Name)))
	}
	c.Journal.Note(call.Note{Tried: c})
	second := s.trySecondary(ctx, c, mapped)
	c.Journal.Note(call.Note{Tried: mapped})
	if isOutage(second) && ctx.Err() == nil && isOutage(first) {
		second = bothDown(c, s.secondary.Name, first, second)
	}
	if second.Effect == call.NotRun {
		second.Effect = first.Effect
	}
	return second
}

// hasMoved reports whether a call goes straight to the secondary, as that has
// taken a write. The retry of a write that may have landed on the primary never does.
func (s *stage) hasMoved(c *call.Call) (bool, error) {
	if c.Method != call.ToolsCall {
		return false, nil
	}
	writes, err := s.writesOnSecondary(c).add(0)
	if err != nil || writes == 0 || s.mayRepeat(c.Tool) {
		return writes > 0, err
	}
	doubts, err := triesInDoubt(s.state, c).add(0)
	return doubts == 0, err
}

// mayRepeat reports whether a call may go to both servers. A reading name
// alone is not enough: get_or_create_customer has one.
func (s *stage) mayRepeat(tool call.Tool) bool { return tool.DeclaredRead || s.rules.AlwaysWrites }

// tryPrimary also returns how many tries of this call may have landed there
// without the agent being plainly told so.
func (s *stage) tryPrimary(ctx context.Context, c *call.Call) (reply call.Reply, doubts int, err error) {
	if s.mayRepeat(c.Tool) {
		return s.withTimeout(ctx, c), 0, nil
	}
	// Counted beforehand, so that neither a kill nor a concurrent retry gets past it.
	tries := triesInDoubt(s.state, c)
	if doubts, err = tries.add(1); err != nil {
		return reply, 0, err
	}
	reply = s.primary.RoundTrip(ctx, c)
	confirmed := reply.Effect == call.Committed && reply.Ending == call.Answered && !reply.Altered && ctx.Err() == nil
	if confirmed || reply.Effect == call.NotRun || reply.Effect == call.Failed {
		// If this fails the try stays in doubt, which is the safe side.
		if left, err := tries.add(-1); err == nil {
			doubts = left
		}
	}
	return reply, doubts, nil
}

// withTimeout stops waiting for the primary in time, but lets its attempt run
// on, since a late answer still belongs in the ledger.
func (s *stage) withTimeout(agentWaits context.Context, c *call.Call) call.Reply {
	ctx, abandon := context.WithCancel(agentWaits)
	replies := make(chan call.Reply, 1)
	go func() {
		defer abandon()
		replies <- s.primary.RoundTrip(ctx, c)
	}()
	timer := time.NewTimer(s.rules.Timeout)
	defer timer.Stop()
	select {
	case reply := <-replies:
		return reply
	case <-timer.C:
	}
	if _, served := s.forSecondary(agentWaits, c); !served || c.Agent.Engaged() || agentWaits.Err() != nil {
		return <-replies
	}
	abandon()
	go func() {
		<-replies
		c.Agent.Yield() // a late reply must not hold up the messages behind it
	}()
	err := fmt.Errorf("no answer within %v", s.rules.Timeout)
	return call.Reply{Body: wire.ErrorMessage(c.ID, wire.InternalError, err.Error(), nil), Effect: call.Unknown, Err: err}
}

func (s *stage) trySecondary(ctx context.Context, c, mapped *call.Call) call.Reply {
	if !c.Tool.Write && !mapped.Tool.Write || c.Tool.DeclaredRead {
		return s.secondary.RoundTrip(ctx, mapped)
	}
	writes := s.writesOnSecondary(c)
	if _, err := writes.add(1); err != nil {
		return unsafeToChoose(c, err)
	}
	reply := s.secondary.RoundTrip(ctx, mapped)
	if reply.Effect == call.NotRun || reply.Effect == call.Failed {
		_, _ = writes.add(-1) // at worst the tools stay with the secondary
	}
	return reply
}

func (s *stage) isReason(reply call.Reply) bool {
	if reply.Source == call.Missed {
		return false // a gap in a recording is no outage, and the secondary may be live
	}
	if isOutage(reply) {
		return true
	}
	m := wire.Parse(reply.Body)
	return s.rules.OnToolError && (m.IsToolError() || m.IsError())
}

// isOutage reports whether a reply says that the server is out of service,
// rather than what it thinks of the call.
func isOutage(reply call.Reply) bool {
	switch {
	case reply.Err != nil, reply.Outage, reply.Ending != call.Answered, reply.Status >= http.StatusInternalServerError,
		reply.Status == http.StatusTooManyRequests, reply.Status == http.StatusRequestTimeout:
		return true
	case reply.Effect == call.Committed && !reply.Altered:
		return false
	}
	m, _ := wire.ParseValid(reply.Body)
	if reply.Status >= http.StatusMultipleChoices {
		return reply.Status == http.StatusNotFound && m.ErrorCode() != wire.MethodNotFound
	}
	return m.ErrorCode() == wire.InternalError || m.IsError() && reply.Effect == call.Unknown || m.Result == nil && m.Error == nil
}

// bothDown is the one error that stands for two. It has the primary's form, so
// that a model which could read that one can read this.
func bothDown(c *call.Call, secondary string, first, second call.Reply) call.Reply {
	text := fmt.Sprintf("%s got no result from %s (%s) or from its fallback %s (%s)", c.Tool.Name, c.Server, reason(first), secondary, reason(second))
	reply := call.Reply{Effect: second.Effect, Outage: true, Altered: first.Altered || second.Altered}
	if wire.Parse(first.Body).IsToolError() {
		result := fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}],"isError":true`, rawjson.Quote(text))
		if c.Stateless {
			result = append(result, `,"resultType":"complete"`...)
		}
		reply.Body = wire.ResultMessage(c.ID, append(result, '}'))
	} else {
		reply.Body = wire.ErrorMessage(c.ID, wire.InternalError, text, nil)
	}
	return reply
}

func reason(reply call.Reply) string {
	m := wire.Parse(reply.Body)
	switch {
	case reply.Err != nil:
		return reply.Err.Error()
	case reply.Ending == call.Silent:
		return "no answer"
	case reply.Ending == call.Dropped:
		return "connection closed"
	case m.IsError():
		return rawjson.Text(rawjson.Field(m.Error, "message"))
	case m.IsToolError():
		return rawjson.Get(m.Result, "content.0.text").String()
	case reply.Status >= http.StatusMultipleChoices:
		return fmt.Sprintf("HTTP %d", reply.Status)
	}
	return "an unreadable reply"
}

func unsafeToChoose(c *call.Call, cause error) call.Reply {
	err := fmt.Errorf("the call was not run, since failover could not keep track of it: %w", cause)
	return call.Reply{Body: wire.ErrorMessage(c.ID, wire.InternalError, "toolfault: "+err.Error(), nil), Effect: call.NotRun, Err: err}
}
