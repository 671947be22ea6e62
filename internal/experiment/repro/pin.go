// Package repro turns a failure into a small config file that reproduces
// it: it pins faults to their calls, shrinks them, and writes the file.
package repro

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
)

const (
	redacted = "[REDACTED:"
	// More or longer arguments would make the file hard to read, and are seldom the same twice.
	maxArguments, maxArgumentLength = 8, 120
	// outageLength is how many faulted tries in a row, up to the last, count as one outage.
	outageLength = 50
)

// A site is a call as the fault engine met it. A call that failed over, or that a guard retried, has several.
type site struct {
	call.Call
	record *ledger.Record
}

// A trace is the calls of a run, in order.
type trace struct {
	sites []site
	// dir is the run's directory, and corrupted holds the values that faults made up.
	dir       string
	corrupted map[string]bool
}

func readTrace(dir string, warn func(string)) (*trace, error) {
	t := &trace{dir: dir, corrupted: map[string]bool{}}
	for record, err := range ledger.Read(store.LedgerOf(dir), warn) {
		if err != nil {
			return nil, err
		}
		c := call.Call{
			Target: cmp.Or(record.Target, call.MCPTool), Server: record.Server, Method: cmp.Or(record.Method, call.ToolsCall), Arguments: record.Arguments,
			Tool: evidence.Reinterpret(&record),
		}
		// Each try before a guard's retry failed, and is taken to have met one of the faults.
		for range evidence.TimesGuarded(&record, call.Retried) {
			try, met := record, min(1, len(record.Faults))
			try.Faults, record.Faults = record.Faults[:met], record.Faults[met:]
			t.sites = append(t.sites, site{c, &try})
		}
		t.sites = append(t.sites, site{c, &record})
		for _, a := range record.Attempts {
			if last := t.sites[len(t.sites)-1]; a.Server != record.Server && a.Server != last.Server && !a.OtherWriter {
				c.Server, c.Secondary, c.Tool.Name = a.Server, true, cmp.Or(a.Tool, record.Tool)
				if a.Arguments != nil {
					c.Arguments = a.Arguments
				}
				t.sites = append(t.sites, site{c, &record})
			}
		}
		for _, change := range record.Changes {
			t.corrupted[string(change.To)] = true
		}
	}
	return t, nil
}

// match picks the call at a site by what would be the same in another run.
func (t *trace) match(at int, byArguments bool) faults.Match {
	s := t.sites[at]
	if s.Target == call.LLMChat {
		return faults.Match{Route: s.Tool.Name} // a conversation is never the same twice
	}
	m := faults.Match{Server: s.Server}
	if call.IsCall(s.Method) && !t.varies(s.Tool.Name) {
		m.ToolName = s.Tool.Name
	}
	if s.Method != call.ToolsCall {
		m.Method = s.Method
	}
	if s.Method == call.ToolsCall && intent.ByArguments(s.Tool, s.Arguments) {
		m.Write = new(s.Tool.Write) // so that one more read doesn't move a write's fault
	}
	if byArguments && rawjson.Valid(s.Arguments) && gjson.ParseBytes(s.Arguments).IsObject() {
		m.Arguments = map[string]json.RawMessage{}
		t.addStableArguments(m.Arguments, "", "", wire.Trim(s.Arguments), s.keyTest())
		maps.DeleteFunc(m.Arguments, func(path string, value json.RawMessage) bool { return !s.identifiedBy(path, value) })
		m.Reworded = len(m.Arguments) > 0
	}
	return m
}

// keyTest returns a test for the arguments that are idempotency keys. The
// request_id of approve_request is none.
func (s site) keyTest() func(path, name string) bool {
	hasKey := intent.Key(s.Tool, s.Arguments) != ""
	return func(path, name string) bool { return path == s.Tool.IdempotencyKey || hasKey && intent.IsKey(name) }
}

// identifiedBy reports whether an argument may tell this call from others, and won't
// be worded anew in each run. The config's identity for a write outranks the guess.
func (s site) identifiedBy(path string, value []byte) bool {
	if !s.Tool.Write || s.Tool.Rules == nil || s.Tool.Rules.Identity == nil {
		return intent.Identifies(path, gjson.ParseBytes(value).String())
	}
	return slices.ContainsFunc(s.Tool.Rules.Identity, func(part string) bool { return strings.HasPrefix(path+".", part+".") })
}

// addStableArguments adds, by path, the scalars in value that would be the same in another run.
func (t *trace) addStableArguments(into map[string]json.RawMessage, path, name string, value []byte, isKey func(path, name string) bool) {
	if len(into) == maxArguments || path != "" && isKey(path, name) {
		return
	}
	switch {
	case value[0] == '{' || value[0] == '[':
		index := 0
		rawjson.Members(value, func(key string, member []byte) {
			step := gjson.Escape(key)
			if value[0] == '[' {
				step, key, index = strconv.Itoa(index), name, index+1
			}
			if step != "" && !t.varies(key) {
				t.addStableArguments(into, strings.TrimPrefix(path+"."+step, "."), key, member, isKey)
			}
		})
	case t.isStable(name, value):
		into[path] = value
	}
}

// isStable reports whether a scalar argument identifies its call in another run too.
func (t *trace) isStable(name string, value []byte) bool {
	if len(value) > maxArgumentLength || t.corrupted[string(value)] || t.varies(rawjson.Text(value)) {
		return false
	}
	return !intent.IsBlank(intent.Fingerprint(call.Tool{}, rawjson.Object([]rawjson.Member{{Key: name, Value: value}}), nil))
}

// varies reports whether a text holds a secret's placeholder, the run's directory or a UUID.
func (t *trace) varies(text string) bool {
	const uuidLength = 36
	for i := 0; i+uuidLength <= len(text); i++ {
		if names.IsUUID(text[i : i+uuidLength]) {
			return true
		}
	}
	// A trial that was copied, as a CI artifact is, still has the end of its path.
	ending := filepath.Join(filepath.Base(filepath.Dir(t.dir)), filepath.Base(t.dir))
	return strings.Contains(text, redacted) || strings.Contains(text, ending) || strings.Contains(text, "{trial_dir}")
}

// count returns how many of the sites in [from, to) a match picks.
func (t *trace) count(m faults.Match, from, to int) (n int) {
	for i := from; i < to; i++ {
		if m.Holds(&t.sites[i].Call) {
			n++
		}
	}
	return n
}

// A pin is a scenario that fires on the call at one site.
type pin struct {
	faults.Scenario
	at int
}

func (t *trace) pin(at int, byArguments bool, list ...faults.Fault) pin {
	m := t.match(at, byArguments)
	when := faults.Schedule{Mode: faults.OnCalls, Calls: []int{t.count(m, 0, at+1)}}
	return pin{faults.Scenario{Target: t.sites[at].Target, Match: m, Schedule: when, Faults: list}, at}
}

// fired pins each firing of the scenarios that were on.
func (t *trace) fired(scenarios []faults.Scenario, byArguments bool) (pins []pin) {
	for at, s := range t.sites {
		i := slices.IndexFunc(scenarios, func(scenario faults.Scenario) bool {
			scenario.Match.Arguments = nil // the record's may be redacted
			return scenario.Match.Holds(&s.Call) &&
				slices.ContainsFunc(s.record.Faults, func(f call.Fault) bool { return f.Scenario == scenario.Name })
		})
		if i < 0 || slices.ContainsFunc(pins, func(p pin) bool { return p.Schedule.From > 0 && p.Match.Holds(&s.Call) }) {
			continue
		}
		origin := scenarios[i]
		p := t.pin(at, byArguments, origin.Faults...)
		p.MustRecover, p.Dice = origin.MustRecover, origin.Dice
		if p.Dice == (faults.Dice{}) && slices.ContainsFunc(p.Faults, trial.IsRandom) {
			sameTool := origin.Match
			sameTool.Server, sameTool.Method, sameTool.ToolName = s.Server, s.Method, s.Tool.Name
			p.Dice = faults.Dice{Scenario: origin.Name, Call: t.count(sameTool, 0, at) + 1}
		}
		if t.retriedUntilStopped(p, origin.Name) {
			p.Schedule = faults.Schedule{Mode: faults.OnCalls, From: p.Schedule.Calls[0]}
		}
		pins = append(pins, p)
	}
	return pins
}

// retriedUntilStopped reports whether the agent retried until it was stopped, which no fixed list of calls could reproduce.
func (t *trace) retriedUntilStopped(p pin, scenario string) bool {
	return t.count(p.Match, p.at, len(t.sites)) >= outageLength && !slices.ContainsFunc(t.sites[p.at:], func(s site) bool {
		byScenario := slices.ContainsFunc(s.record.Faults, func(f call.Fault) bool { return f.Scenario == scenario })
		return !byScenario && s.record.Ending != ledger.Unfinished && p.Match.Holds(&s.Call)
	})
}

// layouts returns the ways to aim the kept pins, the likeliest first. Removing
// a fault may also remove its retry, so that later calls are numbered one lower. The
// first layout assumes that of the faults that were retried at once, the second of
// all that were retried, and the third of none.
func (t *trace) layouts(pins []pin, kept []int) (layouts [][]faults.Scenario) {
	for _, reach := range []int{1, len(t.sites), 0} {
		var layout []pin
		for _, k := range kept {
			p, sooner := pins[k], 0
			for i, gone := range pins[:k] {
				if !slices.Contains(kept, i) && p.Match.Holds(&t.sites[gone.at].Call) && t.retried(gone, reach) {
					sooner++
				}
			}
			if p.Schedule.From > 0 {
				p.Schedule.From -= sooner
			} else {
				p.Schedule.Calls = []int{p.Schedule.Calls[0] - sooner}
			}
			layout = append(layout, p)
		}
		layouts = append(layouts, nameScenarios(layout))
	}
	return layouts
}

// retried reports whether the same call came again within reach calls. A delay
// that the agent waited for is no reason to retry.
func (t *trace) retried(p pin, reach int) bool {
	onlyLate := !slices.ContainsFunc(p.Faults, func(f faults.Fault) bool { return f.Kind().Name != "latency" })
	if onlyLate && t.sites[p.at].record.Ending == ledger.Answered {
		return false
	}
	return t.count(p.Match, p.at+1, min(p.at+1+reach, len(t.sites))) > 0
}

func nameScenarios(pins []pin) (scenarios []faults.Scenario) {
	taken := map[string]int{}
	for _, p := range pins {
		nth := fmt.Sprintf("%d+", p.Schedule.From)
		if p.Schedule.From == 0 {
			nth = strconv.Itoa(p.Schedule.Calls[0])
		}
		p.Name = fmt.Sprintf("%s#%s %s", cmp.Or(p.Match.ToolName, p.Match.Route, p.Match.Method, call.ToolsCall), nth, p.Faults[0].Kind().Name)
		taken[p.Name]++
		if taken[p.Name] > 1 {
			p.Name += fmt.Sprintf(" (%d)", taken[p.Name])
		}
		scenarios = append(scenarios, p.Scenario)
	}
	return scenarios
}

// servers names the servers that were called.
func (t *trace) servers() (names []string) {
	for _, s := range t.sites {
		if name := cmp.Or(s.Server, "server"); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
