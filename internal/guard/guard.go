// Package guard holds the stages that make an agent safer with no change to it.
//
// A guard stands on the agent's side of the faults. It judges a reply by its body,
// status and headers, and never by its Effect, so it treats an injected failure as
// it does a real one.
package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/runstate"
	"github.com/toolfault/toolfault/internal/wait"
)

// The names of the guards.
const (
	IdempotencyKey = "idempotency_key"
	HoldRetry      = "hold_retry"
	Verify         = "verify"
	Retry          = "retry"
	Explain        = "explain"
)

// A guard takes a call toward the server, by way of the guards after it.
type guard func(ctx context.Context, c *call.Call) answer

type kind struct {
	name string
	wrap func(e *Env, next guard) guard
	// rank orders the guards for one who has to choose between them.
	rank int
}

// kinds lists the guards in the order in which a call meets them. The key comes
// before hold_retry, which lets a keyed repeat through, and both come before verify,
// whose finding settles a write.
func kinds() []kind {
	return []kind{
		{Explain, explain, 5},
		{IdempotencyKey, idempotencyKey, 1},
		{HoldRetry, holdRetry, 4},
		{Verify, verify, 3},
		{Retry, retry, 2},
	}
}

// Names returns the names of all guards, from the one that changes least for the agent.
func Names() (all []string) {
	for _, k := range slices.SortedFunc(slices.Values(kinds()), func(a, b kind) int { return a.rank - b.rank }) {
		all = append(all, k.name)
	}
	return all
}

// Parse checks names as a user typed them, and returns them sorted and each once.
func Parse(typed []string) (parsed []string, err error) {
	for _, text := range typed {
		name := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), "-", "_")
		if !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("unknown guard %q%s", text, names.DidYouMean(name, Names()))
		}
		parsed = append(parsed, name)
	}
	return names.Union(parsed), nil
}

// State holds small values for all processes of a run. A *ledger.Run is one.
type State interface {
	runstate.Store
	RedactedArguments(*call.Call) []byte
}

// An Env is what the guards of one server work with.
type Env struct {
	State State
	// Tool describes one of the server's tools.
	Tool func(name string) call.Tool
	// Own sends a call of a guard's own, in the session of the agent's call. It meets
	// the faults and gets its own record. Own returns when ctx ends, if not before.
	Own func(ctx context.Context, agents, own *call.Call) call.Reply
	// Remote is set for a server at a URL, where a broken connection is not the end of the session.
	Remote bool
	// Now and Sleep are the clock. Nil means real time.
	Now   func() time.Time
	Sleep func(ctx context.Context, d time.Duration)

	schemas schemas
}

// Stage puts the named guards in front of next. With none, it returns next itself.
func Stage(chosen []string, e *Env, next call.Stage) call.Stage {
	if len(chosen) == 0 {
		return next
	}
	if e.Now == nil {
		e.Now, e.Sleep = time.Now, func(ctx context.Context, d time.Duration) { _ = wait.Sleep(ctx, d) }
	}
	chain := guard(func(ctx context.Context, c *call.Call) answer { return e.read(ctx, c, next.RoundTrip(ctx, c)) })
	for _, k := range slices.Backward(kinds()) {
		if slices.Contains(chosen, k.name) {
			chain = k.wrap(e, chain)
		}
	}
	return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		if !call.IsCall(c.Method) || c.ID == nil {
			return next.RoundTrip(ctx, c)
		}
		return chain(ctx, c).Reply
	})
}

func note(c *call.Call, name string, action call.GuardAction) {
	c.Journal.Note(call.Note{Guarded: &call.GuardAct{Guard: name, Action: action}})
}

func isWrite(c *call.Call) bool { return c.Method == call.ToolsCall && c.Tool.Write }
