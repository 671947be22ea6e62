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
	// OnToolError also fails over when the tool itself reports an error.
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
	moved, err := s.staysOnSecondary(c)
	if err != nil {
		return stateFailure(c, err)
	}
	if moved {
		if mapped, exists := s.forSecondary(ctx, c); exists {
			return s.trySecondary(ctx, c, mapped)
		}
	}

	first, uncertain, err := s.tryPrimary(ctx, c)
	if err != nil {
		return stateFailure(c, err)
	}
	if ctx.Err() != nil || c.Agent.Engaged() || !s.isFailoverReason(first) {
		return first
	}
	noFailover := func(reason string) call.Reply {
		c.Journal.Note(call.Note{NoFailover: reason})
		return first
	}
	if first.Effect != call.NotRun && !s.mayRepeat(c.Tool) {
		return noFailover("it may have reached " + c.Server)
	}
	if uncertain > 0 {
		return noFailover("an earlier try may have landed on " + c.Server)
	}
	mapped, exists := s.forSecondary(ctx, c)
	if !exists {
		return noFailover(fmt.Sprintf("%s has no tool %s", s.secondary.Name, cmp.Or(s.rules.Tools[c.Tool.Name].Name, c.Tool.Name)))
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

// staysOnSecondary reports whether a call goes straight to the secondary, because
// the secondary has taken a write. The retry of a write that may have landed on
// the primary never does.
func (s *stage) staysOnSecondary(c *call.Call) (bool, error) {
	if c.Method != call.ToolsCall {
		return false, nil
	}
	writes, err := s.writesOnSecondary(c).add(0)
	if err != nil || writes == 0 || s.mayRepeat(c.Tool) {
		return writes > 0, err
	}
	uncertain, err := uncertainTries(s.state, c).add(0)
	return uncertain == 0, err
}

// mayRepeat reports whether a call may go to both servers. A name that sounds like
// a read is not enough, as get_or_create_customer shows.
func (s *stage) mayRepeat(tool call.Tool) bool { return tool.DeclaredRead || s.rules.AlwaysWrites }

// tryPrimary sends the call to the primary. It also returns how many tries of this
// call may have landed there without the agent being told so.
func (s *stage) tryPrimary(ctx context.Context, c *call.Call) (reply call.Reply, uncertain int, err error) {
	if s.mayRepeat(c.Tool) {
		return s.withTimeout(ctx, c), 0, nil
	}
	// The try is counted before it is sent, so that a concurrent retry sees it, and so
	// does a retry after this process is killed.
	tries := uncertainTries(s.state, c)
	if uncertain, err = tries.add(1); err != nil {
		return reply, 0, err
	}
	reply = s.primary.RoundTrip(ctx, c)
	confirmed := reply.Effect == call.Committed && reply.Ending == call.Answered && !reply.Altered && ctx.Err() == nil
	if confirmed || reply.Effect == call.NotRun || reply.Effect == call.Failed {
		// If this fails the try stays uncertain, which errs on the safe side.
		if left, err := tries.add(-1); err == nil {
			uncertain = left
		}
	}
	return reply, uncertain, nil
}

// withTimeout stops waiting for the primary in time, but lets its attempt run
// on, since a late answer still belongs in the ledger.
func (s *stage) withTimeout(agentCtx context.Context, c *call.Call) call.Reply {
	ctx, cancel := context.WithCancel(agentCtx)
	replies := make(chan call.Reply, 1)
	go func() {
		defer cancel()
		replies <- s.primary.RoundTrip(ctx, c)
	}()
	timer := time.NewTimer(s.rules.Timeout)
	defer timer.Stop()
	select {
	case reply := <-replies:
		return reply
	case <-timer.C:
	}
	if _, exists := s.forSecondary(agentCtx, c); !exists || c.Agent.Engaged() || agentCtx.Err() != nil {
		return <-replies
	}
	cancel()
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
		return stateFailure(c, err)
	}
	reply := s.secondary.RoundTrip(ctx, mapped)
	if reply.Effect == call.NotRun || reply.Effect == call.Failed {
		_, _ = writes.add(-1) // at worst the tools stay with the secondary
	}
	return reply
}

func (s *stage) isFailoverReason(reply call.Reply) bool {
	if reply.Source == call.Missed {
		return false // a gap in a recording is not an outage, and the secondary may be a real server
	}
	if isOutage(reply) {
		return true
	}
	m := wire.Parse(reply.Body)
	return s.rules.OnToolError && (m.IsToolError() || m.IsError() || m.Result != nil && reply.Effect == call.Failed)
}

// isOutage reports whether a reply shows that the server is out of service, as
// opposed to being the server's answer to the call.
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
	timedOut := (m.IsError() || m.IsToolError()) && reply.Effect == call.Unknown
	return m.ErrorCode() == wire.InternalError || timedOut || m.Result == nil && m.Error == nil
}

// bothDown returns one error that reports both failures. It is a tool error if the
// primary's was, so that the model gets to read it.
func bothDown(c *call.Call, secondary string, first, second call.Reply) call.Reply {
	text := fmt.Sprintf("%s got no result from %s (%s) or from its fallback %s (%s)", c.Tool.Name, c.Server, describeFailure(first), secondary, describeFailure(second))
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

func describeFailure(reply call.Reply) string {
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

// stateFailure refuses a call whose counters can't be stored, since it could then run twice.
func stateFailure(c *call.Call, cause error) call.Reply {
	err := fmt.Errorf("the call was not run, since failover could not keep track of it: %w", cause)
	return call.Reply{Body: wire.ErrorMessage(c.ID, wire.InternalError, "toolfault: "+err.Error(), nil), Effect: call.NotRun, Err: err}
}
