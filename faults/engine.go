package faults

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/runstate"
	"github.com/toolfault/toolfault/internal/wait"
)

// State holds the counts and values that persist between the calls of a run. Several processes may
// share it. *ledger.Run implements it.
type State interface {
	// Count adds one to each key, in one step, and returns the new counts.
	Count(keys ...string) ([]int, error)
	// Update atomically replaces the value under key with the result of change, and returns the new
	// value. An empty value is the same as none.
	Update(key string, change func(old []byte) []byte) ([]byte, error)
}

// A secretDetector is a State that can tell whether a value contains a secret. Server results are
// stored only in such a State.
type secretDetector interface {
	HoldsSecret(json []byte) bool
}

// Options are an engine's dependencies.
type Options struct {
	// Seed fixes every draw: the same seed and calls give the same faults and the same bytes.
	Seed int64
	// State is kept in memory when nil.
	State State
	// Sleep waits for d, or returns an error once ctx ends. Nil means real time.
	Sleep func(ctx context.Context, d time.Duration) error
	// Now is the clock; nil means time.Now.
	Now func() time.Time
}

// An Engine applies scenarios to calls. It is safe for concurrent use.
type Engine struct {
	scenarios []Scenario
	kinds     map[string]Kind
	// used holds the kinds that the scenarios have.
	used    map[string]bool
	options Options
	// ownState is for what no other process of the run may see.
	ownState State
	history  resultHistory
	// held has the late writes of calls that came through no shim.
	held exchange.Held
	// matched records, for each scenario, whether any call has matched it.
	matched []atomic.Bool
	called  atomic.Bool
}

// New checks the scenarios and returns their engine. The caller must not change them afterwards.
func New(scenarios []Scenario, o Options) (*Engine, error) {
	named, used := map[string]bool{}, map[string]bool{}
	for _, s := range scenarios {
		if err := s.Validate(); err != nil {
			return nil, err
		}
		if named[s.Name] {
			return nil, fmt.Errorf("scenario %q is given twice; remove one or rename it", s.Name)
		}
		named[s.Name] = true
		for _, f := range s.Faults {
			used[f.kind] = true
		}
	}
	if o.State == nil {
		o.State = &runstate.Memory{}
	}
	if o.Sleep == nil {
		o.Sleep = wait.Sleep
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	e := &Engine{scenarios: slices.Clone(scenarios), kinds: map[string]Kind{}, options: o, history: resultHistory{state: o.State}}
	e.matched, e.used, e.ownState = make([]atomic.Bool, len(scenarios)), used, &runstate.Memory{}
	for _, k := range Kinds() {
		e.kinds[k.Name] = k
	}
	return e, nil
}

// Covers reports whether a scenario matches on this method when it is not a call method, such as
// tools/list. Such requests must then go through the stage too.
func (e *Engine) Covers(method string) bool {
	return method != "" && !call.IsCall(method) &&
		slices.ContainsFunc(e.scenarios, func(s Scenario) bool { return s.Match.Method == method })
}

// NeedsTools reports whether a scenario depends on what the server says of its
// tools: their schemas, or which of them write.
func (e *Engine) NeedsTools() bool {
	readsSchema := func(f Fault) bool { return e.kinds[f.kind].readsSchema }
	return slices.ContainsFunc(e.scenarios, func(s Scenario) bool { return s.Match.Write != nil || slices.ContainsFunc(s.Faults, readsSchema) })
}

// Unmatched names the scenarios that no call has matched. It returns none before the first call.
func (e *Engine) Unmatched() (names []string) {
	for i, s := range e.scenarios {
		if e.called.Load() && !e.matched[i].Load() {
			names = append(names, s.Name)
		}
	}
	return names
}

// Stage returns the stage that faults calls on their way to next. With no
// scenarios that is next itself. Of the scenarios that match a call, all count it and
// the first that fires acts, noting what it did in the call's Journal. All stages of
// an engine share its counts.
func (e *Engine) Stage(next call.Stage) call.Stage {
	if len(e.scenarios) == 0 {
		return next
	}
	next = e.withChangedLists(next)
	return e.held.Stage(call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		matching := e.matching(c)
		scenario, seedKey, err := e.choose(c, matching)
		if err != nil {
			return stateFailure(c, err)
		}
		c, reply, refused := e.refuse(ctx, c, matching)
		if refused {
			return reply
		}
		inner, examples, leave := e.keepExamples(c, scenario, next)
		defer leave()
		var earlier *earlierResults
		if e.mayGoStale(c) {
			place := e.history.enter(c, historyKey(c), scenario != nil && scenario.hasStaleResult())
			defer place.leave(nil)
			inner, earlier = place.stage(inner, successfulResult), place.earlier
		}
		if scenario != nil {
			inner = e.chain(scenario, seedKey, earlier, examples, inner, next)
		}
		return inner.RoundTrip(ctx, c)
	}))
}

// stateFailure refuses a call because the state could not be stored.
func stateFailure(c *call.Call, cause error) call.Reply {
	// The cause stays out of the body: it may name the run's directory.
	const text = "The request was not sent: the proxy could not store its call counts"
	return call.Reply{
		Body:   wire.ErrorMessage(c.ID, wire.InternalError, text, nil),
		Effect: call.NotRun,
		Err:    fmt.Errorf("the call was refused, since it could not be counted: %w", cause),
	}
}

func (e *Engine) matching(c *call.Call) (matching []*Scenario) {
	e.called.Store(true)
	for i := range e.scenarios {
		if s := &e.scenarios[i]; s.covers(c) {
			matching = append(matching, s)
			e.matched[i].Store(true)
		}
	}
	return matching
}

// choose counts the call for the scenarios that match it, and returns the first that fires. seedKey
// seeds the random values of this firing, and does not depend on calls to other tools.
func (e *Engine) choose(c *call.Call, matching []*Scenario) (fired *Scenario, seedKey string, err error) {
	step := max(1, len(matching))
	if slices.ContainsFunc(matching, func(s *Scenario) bool { return s.SkipsFaulted }) {
		step = 1
	}
	for group := range slices.Chunk(matching, step) {
		if fired != nil && group[0].SkipsFaulted {
			continue
		}
		s, key, err := e.count(c, group)
		if err != nil {
			return nil, "", err
		}
		if fired == nil {
			fired, seedKey = s, key
		}
	}
	return fired, seedKey, nil
}

// count counts the call for all of these scenarios in one step, and returns the first that fires.
func (e *Engine) count(c *call.Call, matching []*Scenario) (fired *Scenario, seedKey string, err error) {
	// A digest keeps URIs, which may be long or hold secrets, out of the state.
	tool := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", c.Server, c.Method, c.Tool.Name))
	toolKey := func(scenario string) string { return fmt.Sprintf("scenario %q tool %x", scenario, tool[:12]) }
	var keys []string
	for _, s := range matching {
		keys = append(keys, fmt.Sprintf("scenario %q", s.Name), toolKey(s.Name))
	}
	counts, err := e.options.State.Count(keys...)
	if err != nil {
		return nil, "", err
	}
	if len(counts) != len(keys) {
		return nil, "", fmt.Errorf("the state gave %d counts for %d keys", len(counts), len(keys))
	}
	for i, s := range matching {
		seedKey := fmt.Sprintf("%d %s %d", e.options.Seed, keys[2*i+1], counts[2*i+1])
		if s.Schedule.fires(counts[2*i], seededRand(seedKey).Float64()) {
			if s.Dice != (Dice{}) {
				seedKey = fmt.Sprintf("%d %s %d", e.options.Seed, toolKey(s.Dice.Scenario), s.Dice.Call)
			}
			return s, seedKey, nil
		}
	}
	return nil, "", nil
}

// seededRand returns a generator whose output depends only on seedKey.
func seededRand(seedKey string) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256([]byte(seedKey))))
}
