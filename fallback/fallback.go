// Package fallback is the stage that turns to a secondary server when the
// primary is out of service, and only where that can't repeat a write.
package fallback

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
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

// State holds small values for all processes of a run. A *ledger.Run is one. With
// another, no arguments are stored, so a reworded retry is not recognised.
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
	t, onSecondary, err := s.begin(c)
	if err != nil {
		return stateFailure(c, err)
	}
	if onSecondary {
		mapped, exists := s.forSecondary(ctx, c)
		if onSecondary, err = t.chooseServer(exists); err != nil {
			return stateFailure(c, err)
		}
		if onSecondary {
			return s.trySecondary(ctx, t, c, mapped)
		}
	}

	first := s.tryPrimary(ctx, c)
	if ctx.Err() != nil || c.Agent.Engaged() || !s.isFailoverReason(first) {
		t.end(ctx, first)
		return first
	}
	return s.failOver(ctx, t, c, first)
}

func (s *stage) failOver(ctx context.Context, t *tracker, c *call.Call, first call.Reply) call.Reply {
	anotherTry := "an earlier try may have landed on " + c.Server
	noFailover := func(reason string) call.Reply {
		t.end(ctx, first)
		c.Journal.Note(call.Note{NoFailover: reason})
		return first
	}
	if first.Effect != call.NotRun && !s.mayRepeat(c.Tool) {
		return noFailover("it may have reached " + c.Server)
	}
	if free, err := t.leavePrimary(); err != nil {
		return stateFailure(c, err)
	} else if !free {
		return noFailover(anotherTry)
	}
	mapped, exists := s.forSecondary(ctx, c)
	if !exists {
		return noFailover(fmt.Sprintf("%s has no tool %s", s.secondary.Name, cmp.Or(s.rules.Tools[c.Tool.Name].Name, c.Tool.Name)))
	}
	// The secondary may have been slow to start, and a retry may have come meanwhile.
	if claimed, err := t.claimSecondary(ctx); err != nil {
		return stateFailure(c, err)
	} else if !claimed {
		return noFailover(anotherTry)
	}
	c.Journal.Note(call.Note{Tried: c})
	second := s.trySecondary(ctx, t, c, mapped)
	c.Journal.Note(call.Note{Tried: mapped})
	if isOutage(second) && ctx.Err() == nil && isOutage(first) {
		second = bothDown(c, s.secondary.Name, first, second)
	}
	if second.Effect == call.NotRun {
		second.Effect = first.Effect
	}
	return second
}

// mayRepeat reports whether a call may go to both servers. A name that sounds like
// a read is not enough, as get_or_create_customer shows.
func (s *stage) mayRepeat(tool call.Tool) bool { return tool.DeclaredRead || s.rules.AlwaysWrites }

func didNothing(reply call.Reply) bool {
	return reply.Effect == call.NotRun || reply.Effect == call.Failed
}

func (s *stage) tryPrimary(ctx context.Context, c *call.Call) call.Reply {
	if s.mayRepeat(c.Tool) {
		return s.withTimeout(ctx, c)
	}
	return s.primary.RoundTrip(ctx, c)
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

func (s *stage) trySecondary(ctx context.Context, t *tracker, c, mapped *call.Call) call.Reply {
	if !c.Tool.Write && !mapped.Tool.Write || c.Tool.DeclaredRead {
		reply := s.secondary.RoundTrip(ctx, mapped)
		t.end(ctx, reply)
		return reply
	}
	writes := s.writesOnSecondary(c)
	if _, err := writes.add(1); err != nil {
		t.forget()
		return stateFailure(c, err)
	}
	reply := s.secondary.RoundTrip(ctx, mapped)
	if didNothing(reply) {
		_, _ = writes.add(-1) // at worst the tools stay with the secondary
	}
	t.end(ctx, reply)
	return reply
}

// stateFailure refuses a call whose tries can't be stored, since it could then run twice.
func stateFailure(c *call.Call, cause error) call.Reply {
	err := fmt.Errorf("the call was not run, since failover could not keep track of it: %w", cause)
	return call.Reply{Body: wire.OwnErrorMessage(c.ID, wire.InternalError, err.Error()), Effect: call.NotRun, Err: err}
}
