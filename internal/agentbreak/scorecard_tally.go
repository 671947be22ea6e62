package agentbreak

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"iter"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/ledger"
)

// How many of the latest requests AgentBreak shows.
const (
	modelRequestsShown = 20
	mcpRequestsShown   = 40
)

// A requestCount is the digest of a request's payload, and how often that had been seen by then.
type requestCount struct {
	Fingerprint string `json:"fingerprint"`
	Count       int    `json:"count"`
}

type modelRequest struct {
	requestCount
	Body json.RawMessage `json:"body"`
}

type mcpRequest struct {
	requestCount
	Method string `json:"method"`
	Path   string `json:"path"`
	// ToolName and HasArguments are for tools/call.
	ToolName     string `json:"tool_name,omitempty"`
	HasArguments *bool  `json:"has_arguments,omitempty"`
}

// A tally is AgentBreak's view of a series of calls.
type tally struct {
	model         modelScorecard
	mcp           mcpScorecard
	modelRequests []modelRequest
	mcpRequests   []mcpRequest
	lastSeq       int

	seen      map[[sha256.Size]byte]int
	durations map[*scorecard][]float64
	// unrecovered is the scenario of the model's last injected error, until an unfaulted request follows.
	unrecovered *scenarioLine
}

// tallyOf counts the records that come after the one numbered after.
func tallyOf(records iter.Seq2[ledger.Record, error], after int) (*tally, error) {
	t := &tally{
		mcp:           mcpScorecard{ByMethod: map[string]int{}, ByTool: map[string]int{}, SuccessesByTool: map[string]int{}, FailuresByTool: map[string]int{}},
		modelRequests: []modelRequest{}, mcpRequests: []mcpRequest{}, lastSeq: after,
		seen: map[[sha256.Size]byte]int{}, durations: map[*scorecard][]float64{},
	}
	t.model.Scenarios, t.mcp.Scenarios = []*scenarioLine{}, []*scenarioLine{}
	for r, err := range records {
		switch {
		case err != nil:
			return nil, err
		case r.Seq <= after:
		case r.Target == call.LLMChat:
			t.addModelCall(&r)
		default:
			t.addMCPCall(&r)
		}
		t.lastSeq = max(t.lastSeq, r.Seq)
	}
	t.model.computeScore()
	t.mcp.computeScore(mcpFaultPoints, nil)
	for card, durations := range t.durations {
		card.Latency = latencyOf(durations)
	}
	return t, nil
}

func (t *tally) addModelCall(r *ledger.Record) {
	card, impact := &t.model, impactOf(r)
	seen := t.countRequest(&card.scorecard, r.Arguments)
	t.modelRequests = keepLast(modelRequestsShown, t.modelRequests, modelRequest{seen, r.Arguments})
	t.count(&card.scorecard, r, impact)
	if impact.errored || impact.mutated {
		card.InjectedFaults++
	}
	switch line := card.trigger(r); {
	case line != nil:
		if line.scenarioRecovery == nil {
			line.scenarioRecovery = &scenarioRecovery{}
		}
		if impact.errored {
			line.Unrecovered++
			t.unrecovered = line
		}
	case t.unrecovered != nil:
		card.Recoveries++
		t.unrecovered.Recovered++
		t.unrecovered.Unrecovered--
		t.unrecovered = nil
	}
}

func (t *tally) addMCPCall(r *ledger.Record) {
	card, impact, arguments := &t.mcp, impactOf(r), sortedArguments(r.Arguments)
	seen := t.countRequest(&card.scorecard, fmt.Appendf(nil, "%q %q %q %s", r.Server, r.Method, r.Tool, arguments))
	request := mcpRequest{requestCount: seen, Method: r.Method, Path: "/mcp"}
	succeeded, failed := t.count(&card.scorecard, r, impact)
	if impact.errored || impact.broken {
		card.InjectedFaults++
	}
	card.trigger(r)
	card.ByMethod[r.Method]++
	if r.Method == call.ToolsCall {
		hasArguments := arguments != "{}"
		request.ToolName, request.HasArguments = r.Tool, &hasArguments
		card.ToolCalls++
		card.ByTool[r.Tool]++
		if succeeded {
			card.SuccessesByTool[r.Tool]++
		} else if failed {
			card.FailuresByTool[r.Tool]++
		}
	}
	t.mcpRequests = keepLast(mcpRequestsShown, t.mcpRequests, request)
}

func (t *tally) countRequest(card *scorecard, payload []byte) requestCount {
	sum := sha256.Sum256(payload)
	t.seen[sum]++
	count := t.seen[sum]
	card.RequestsSeen++
	if count > 1 {
		card.Duplicates++
	}
	if count > 2 {
		card.Loops++
	}
	return requestCount{hex.EncodeToString(sum[:]), count}
}

// count updates the counters that both scorecards have.
func (t *tally) count(card *scorecard, r *ledger.Record, impact faultImpact) (succeeded, failed bool) {
	if impact.delayed {
		card.LatencyInjections++
	}
	if impact.mutated {
		card.ResponseMutations++
	}
	succeeded, failed = outcomeOf(r, impact)
	if succeeded {
		card.Successes++
	} else if failed {
		card.Failures++
	}
	if r.Ending != ledger.Unfinished {
		t.durations[card] = append(t.durations[card], r.DurationMS)
	}
	return succeeded, failed
}

// trigger counts and returns the scenario that fired on a call, or nil.
func (s *scorecard) trigger(r *ledger.Record) *scenarioLine {
	if len(r.Faults) == 0 {
		return nil
	}
	fault := r.Faults[0]
	i := slices.IndexFunc(s.Scenarios, func(line *scenarioLine) bool { return line.Name == fault.Scenario })
	if i < 0 {
		i, s.Scenarios = len(s.Scenarios), append(s.Scenarios, &scenarioLine{Name: fault.Scenario, Kind: fault.Kind})
	}
	s.Scenarios[i].Triggered++
	return s.Scenarios[i]
}

// sortedArguments returns the arguments with their keys sorted, so that key order does not affect
// comparisons.
func sortedArguments(arguments json.RawMessage) string {
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil || value == nil {
		return "{}" // a record's arguments are valid, or absent
	}
	sorted, _ := json.Marshal(value) // it has just been decoded
	return string(sorted)
}

func keepLast[T any](n int, list []T, next T) []T {
	list = append(list, next)
	return list[max(0, len(list)-n):]
}
