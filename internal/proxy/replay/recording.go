// Package replay answers from a recorded run, with no server. What wasn't
// recorded is a miss, and never an invented result.
package replay

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/runstate"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
)

// A Recording is one run, or the trials of one task in a result.
type Recording struct {
	runs []*recordedRun
	// serverIDs holds the UUIDs that a server had handed out before the agent used
	// them. They name things, so they are never masked.
	serverIDs map[string]bool
}

// A recordedRun is one ledger of a recording.
type recordedRun struct {
	path         string
	observations []ledger.Observation
	entries      []*entry
	// unanswered are the calls that have no answer to replay. Their tools are listed all the same.
	unanswered []*entry
	// final holds each server's state, as a sum, at the end.
	final map[string]uint64
}

// An entry is one delivery, and what the server answered.
type entry struct {
	server, method string
	tool           call.Tool
	arguments      []byte
	effect         call.Effect
	answer         *ledger.Message
	// stateBefore is the server's state, as a sum, when the call arrived.
	stateBefore uint64
}

// Load reads the recording that arg names, as a RUN on the command line does.
// From a result it takes the trials of the task, or of the first task.
func Load(arg, configDir, task string) (*Recording, error) {
	paths, err := ledgersOf(arg, configDir, task)
	if err != nil {
		return nil, err
	}
	r := &Recording{serverIDs: map[string]bool{}}
	for _, path := range paths {
		t, err := r.read(path)
		if err != nil {
			return nil, err
		}
		r.runs = append(r.runs, t)
	}
	for _, t := range r.runs {
		r.sumEffects(t)
	}
	if !slices.ContainsFunc(r.runs, func(t *recordedRun) bool { return len(t.entries)+len(t.observations) > 0 }) {
		return nil, fmt.Errorf("%s holds nothing to replay: no server answered in it", arg)
	}
	return r, nil
}

func ledgersOf(arg, configDir, task string) (paths []string, err error) {
	path, err := store.Locate(arg, configDir)
	if err != nil || !store.IsResult(path) {
		return []string{store.LedgerOf(path)}, err
	}
	result, err := experiment.Load(path)
	if err != nil {
		return nil, err
	}
	if len(result.Cases) > 0 && !slices.ContainsFunc(result.Cases, func(c experiment.Case) bool { return c.Task == task }) {
		task = result.Cases[0].Task
	}
	for _, c := range result.Cases {
		for _, t := range c.Trials {
			if c.Task == task {
				paths = append(paths, store.LedgerOf(t.Dir))
			}
		}
	}
	return paths, nil
}

func (r *Recording) read(path string) (*recordedRun, error) {
	t := &recordedRun{path: path, final: map[string]uint64{}}
	gathered, err := evidence.Load(path, nil, nil)
	if err == nil && !gathered.Complete {
		t.observations, err = ledger.Observations(path)
	}
	if err != nil {
		return nil, err
	}
	used, recordedIn := map[string]bool{}, originalDirOf(path)
	for _, c := range evidence.New(gathered).AllCalls() {
		eachUUID(c.Arguments, func(id string) { used[id] = true })
		entries := entriesOf(c)
		if entries == nil && gathered.Complete {
			tool := call.Tool{Name: c.Tool, Write: c.Write, Idempotent: c.Idempotent}
			t.unanswered = append(t.unanswered, &entry{server: c.Server, method: cmp.Or(c.Method, call.ToolsCall), tool: tool, arguments: c.Arguments})
		}
		for _, e := range entries {
			e.arguments = maskTrialDir(e.arguments, recordedIn)
			e.answer = &ledger.Message{Result: maskTrialDir(e.answer.Result, recordedIn), Error: maskTrialDir(e.answer.Error, recordedIn), Raw: e.answer.Raw, Status: e.answer.Status}
			t.entries = append(t.entries, e)
			eachUUID(evidence.Data(e.answer), func(id string) { r.serverIDs[id] = r.serverIDs[id] || !used[id] })
		}
	}
	return t, nil
}

func eachUUID(data []byte, visit func(string)) {
	evidence.EachWord(data, func(_, word string) {
		if names.IsUUID(word) {
			visit(word)
		}
	})
}

// entriesOf returns the deliveries to which a server gave a final answer.
func entriesOf(c *evidence.Call) (entries []*entry) {
	attempts := c.Attempts
	if len(attempts) == 0 {
		attempts = []ledger.Attempt{{Effect: c.Effect}}
	}
	for _, a := range attempts {
		answer := a.Truth
		if len(attempts) == 1 {
			answer = cmp.Or(answer, c.Truth)
		}
		failedByItself := len(c.Attempts)+len(c.Faults) == 0 && c.Effect != call.Committed && evidence.IsError(c.Shown)
		if answer == nil && (c.Intact || failedByItself) {
			answer = c.Shown // another harness need not repeat it as the truth
		}
		if answer == nil || a.Effect == call.NotRun || c.Lacking(evidence.LacksResult) || evidence.IsInterim(c.Record, answer) {
			continue
		}
		// A tool's result is an answer even where its words leave the effect in doubt.
		if a.Effect == call.Unknown && !evidence.IsError(answer) && rawjson.Field(answer.Result, "content") == nil {
			continue
		}
		e := &entry{server: cmp.Or(a.Server, c.Server), method: cmp.Or(c.Method, call.ToolsCall), arguments: c.Arguments, effect: a.Effect, answer: answer}
		e.tool = call.Tool{Name: cmp.Or(a.Tool, c.Tool), Write: c.Write || a.OtherWriter, Idempotent: c.Idempotent, IdempotencyKey: c.IdempotencyKey}
		if a.Arguments != nil {
			e.arguments = a.Arguments
		}
		entries = append(entries, e)
	}
	return entries
}

func (r *Recording) sumEffects(t *recordedRun) {
	state := &runstate.Memory{}
	for _, e := range t.entries {
		e.stateBefore = t.final[e.server]
		t.final[e.server], _ = serverState{state, e.server}.apply(r, e, e.arguments) // state in memory has no errors
	}
}

// The directory of a trial differs from one to the next, so a placeholder stands for it.
const trialDirPlaceholder = "{trial_dir}"

func trialDirOf(ledgerDir string) []byte {
	if filepath.Base(ledgerDir) != store.TrialFolder {
		return nil
	}
	dir, _ := filepath.Abs(filepath.Dir(ledgerDir))
	return bytes.Trim(rawjson.Quote(dir), `"`)
}

// originalDirOf is trialDirOf as it was then, for a trial that may have been copied since.
func originalDirOf(ledgerDir string) []byte {
	type settings struct{ Dir string }
	if stored, err := fileio.ReadJSON[settings](filepath.Join(ledgerDir, store.TrialSettings), "trial", 1); err == nil && stored.Dir != "" {
		return bytes.Trim(rawjson.Quote(stored.Dir), `"`)
	}
	return trialDirOf(ledgerDir)
}

func maskTrialDir(raw, trialDir []byte) []byte {
	if trialDir == nil || raw == nil {
		return raw
	}
	return bytes.ReplaceAll(raw, trialDir, []byte(trialDirPlaceholder))
}

// Servers returns the names of the recorded servers. A file of records that
// names none has one called "".
func (r *Recording) Servers() (names []string) {
	add := func(name string) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, t := range r.runs {
		for _, o := range t.observations {
			add(o.Server)
		}
		for _, e := range slices.Concat(t.entries, t.unanswered) {
			add(e.server)
		}
	}
	return names
}

// Unnamed is what an agent is to call the server of records that name none.
const Unnamed = "server"

// Choose returns the recorded server that is to stand for the one called name.
func (r *Recording) Choose(name string) (string, error) {
	switch known := r.Servers(); {
	case slices.Contains(known, name):
		return name, nil
	case name == Unnamed && slices.Contains(known, ""):
		return "", nil
	case len(known) == 1:
		return known[0], nil
	case name == "":
		return "", fmt.Errorf("the recording has the servers %s; choose one with --name", strings.Join(known, ", "))
	default:
		return "", fmt.Errorf("the recording has no server %q%s", name, names.DidYouMean(name, known))
	}
}
