package faults

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A firing is one fault at work on one call. It is all that a kind needs.
type firing struct {
	Fault
	call     *call.Call
	scenario string
	// unscheduled is set if the scenario fires on every call that it matches.
	unscheduled bool
	// next runs the scenario's remaining faults and then the server. server skips those faults.
	next, server call.Stage
	// rng is the only source of randomness that a kind may use.
	rng             *rand.Rand
	sleep           func(context.Context, time.Duration) error
	state, ownState State
	now             func() time.Time
	held            *exchange.Held
	// earlier is set if the scenario has stale_result.
	earlier *earlierResults
	// examples are set for a call to a tool if the scenario has a kind that imitates.
	examples examples
}

// chain wraps next in a scenario's faults so that they act in the listed order:
// those that act on the way in, and then those that act on the way out.
func (e *Engine) chain(s *Scenario, seedKey string, earlier *earlierResults, examples examples, next, server call.Stage) call.Stage {
	wrap := func(i int) {
		inner := next
		next = call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
			f := e.firing(s, i, seedKey, c)
			f.next, f.server, f.earlier, f.examples = inner, server, earlier, examples
			return e.act(ctx, f)
		})
	}
	for i, f := range s.Faults {
		if e.kinds[f.kind].Phase == After {
			wrap(i)
		}
	}
	for i, f := range slices.Backward(s.Faults) {
		if e.kinds[f.kind].Phase != After {
			wrap(i)
		}
	}
	return next
}

func (e *Engine) firing(s *Scenario, fault int, seedKey string, c *call.Call) *firing {
	return &firing{
		Fault: s.Faults[fault], call: c, scenario: s.Name, unscheduled: s.Schedule.Mode == "" || s.Schedule.Mode == Always,
		rng: seededRand(fmt.Sprintf("%s fault %d", seedKey, fault)), sleep: e.options.Sleep, now: e.options.Now,
		state: e.options.State, ownState: e.ownState, held: &e.held,
	}
}

// act runs a fault, and marks its reply as altered unless it equals the reply of the next stage.
func (e *Engine) act(ctx context.Context, f *firing) call.Reply {
	var original *call.Reply
	next := f.next
	f.next = call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		reply := next.RoundTrip(ctx, c)
		original = new(reply)
		return reply
	})
	act := e.kinds[f.kind].act
	if f.call.Target == call.LLMChat {
		act = e.kinds[f.kind].model
	}
	reply := act(ctx, f)
	if original == nil {
		reply.Altered = reply.Ending != call.Silent || ctx.Err() == nil // if the agent cancelled during a wait, there is no reply to alter
	} else if reply.Ending != original.Ending || reply.Status != original.Status || !bytes.Equal(reply.Body, original.Body) {
		reply.Altered = true
		if related := wire.RelatedTask(original.Body); related != nil && f.call.Target != call.LLMChat {
			reply.Body = wire.WithRelatedTask(reply.Body, related)
		}
	}
	return reply
}

func (f *firing) fired(changes ...call.Change) {
	f.call.Journal.Note(call.Note{Fired: &call.Fault{Scenario: f.scenario, Kind: f.kind}, Changes: changes})
}

func (f *firing) unfired() {
	f.call.Journal.Note(call.Note{Unfired: &call.Fault{Scenario: f.scenario, Kind: f.kind}})
}

// pass records that the fault found nothing to act on, and returns the reply as it is.
func (f *firing) pass(reply call.Reply) call.Reply {
	f.unfired()
	return reply
}

// wait pauses for a time between min_ms and max_ms. It returns false if the agent gave up.
func (f *firing) wait(ctx context.Context) bool {
	d := time.Duration(f.minMS+f.rng.IntN(f.maxMS-f.minMS+1)) * time.Millisecond
	if d == 0 {
		return true
	}
	f.call.Agent.Yield()
	start := time.Now()
	if f.sleep(ctx, d) != nil {
		d = min(d, time.Since(start)) // the ledger gets the wait that took place
	}
	f.call.Journal.Note(call.Note{Waited: d})
	return ctx.Err() == nil
}

// answered reports whether the reply is a server's final answer. A request for input or a task handle
// is not final, since the tool has yet to finish.
func answered(reply call.Reply) bool {
	if reply.Err != nil || reply.Ending != call.Answered {
		return false
	}
	if reply.Effect != call.Unknown {
		return true
	}
	result := wire.Parse(reply.Body).Result
	resultType := rawjson.Text(rawjson.Field(result, "resultType"))
	return (resultType == "" || resultType == "complete") && rawjson.Field(result, "task", "taskId") == nil
}
