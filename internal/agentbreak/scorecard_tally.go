package agentbreak

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"iter"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/rawjson"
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

	// unrecovered is the scenario of the model's last injected error, until an unfaulted request follows.
	unrecovered *scenarioLine
}

func newTally() *tally {
	t := &tally{
		mcp:           mcpScorecard{ByMethod: map[string]int{}, ByTool: map[string]int{}, SuccessesByTool: map[string]int{}, FailuresByTool: map[string]int{}},
		modelRequests: []modelRequest{}, mcpRequests: []mcpRequest{},
	}
	t.model.Scenarios, t.mcp.Scenarios = []*scenarioLine{}, []*scenarioLine{}
	return t
}

// tallyOf counts and scores a stored run.
func tallyOf(records iter.Seq2[ledger.Record, error]) (*tally, error) {
	t := newTally()
	for r, err := range records {
		if err != nil {
			return nil, err
		}
		t.add(&r, fingerprintOf(&r))
	}
	t.computeScores()
	return t, nil
}

func (t *tally) add(r *ledger.Record, fingerprint [sha256.Size]byte) {
	if r.Target == call.LLMChat {
		t.addModelCall(r, fingerprint)
	} else {
		t.addMCPCall(r, fingerprint)
	}
}

func (t *tally) computeScores() {
	t.model.computeScore()
	t.mcp.computeScore(mcpFaultPoints, nil)
}

func (t *tally) addModelCall(r *ledger.Record, fingerprint [sha256.Size]byte) {
	card, impact := &t.model, impactOf(r)
	seen := card.countRequest(fingerprint)
	t.modelRequests = keepLast(modelRequestsShown, t.modelRequests, modelRequest{seen, bytes.Clone(r.Arguments)})
	card.count(r, impact)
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

func (t *tally) addMCPCall(r *ledger.Record, fingerprint [sha256.Size]byte) {
	card, impact := &t.mcp, impactOf(r)
	seen := card.countRequest(fingerprint)
	request := mcpRequest{requestCount: seen, Method: r.Method, Path: "/mcp"}
	succeeded, failed := card.count(r, impact)
	if impact.errored || impact.broken {
		card.InjectedFaults++
	}
	card.trigger(r)
	card.ByMethod[r.Method]++
	if r.Method == call.ToolsCall {
		hasArguments := hasMembers(r.Arguments)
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

func (s *scorecard) countRequest(sum [sha256.Size]byte) requestCount {
	// AgentBreak forgets all payloads at this many, which also bounds our memory.
	const maxSeen = 10_000
	if s.seen == nil || len(s.seen) == maxSeen && s.seen[sum] == 0 {
		s.seen = map[[sha256.Size]byte]int{}
	}
	s.seen[sum]++
	count := s.seen[sum]
	s.RequestsSeen++
	if count > 1 {
		s.Duplicates++
	}
	if count > 2 {
		s.Loops++
	}
	return requestCount{hex.EncodeToString(sum[:]), count}
}

// count updates the counters that both scorecards have.
func (s *scorecard) count(r *ledger.Record, impact faultImpact) (succeeded, failed bool) {
	if impact.delayed {
		s.LatencyInjections++
	}
	if impact.mutated {
		s.ResponseMutations++
	}
	succeeded, failed = outcomeOf(r, impact)
	if succeeded {
		s.Successes++
	} else if failed {
		s.Failures++
	}
	if r.Ending != ledger.Unfinished {
		s.durations.add(r.DurationMS)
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

// fingerprintOf digests a request's payload. As in AgentBreak, the order of keys counts for a model,
// and not for MCP.
func fingerprintOf(r *ledger.Record) [sha256.Size]byte {
	if r.Target == call.LLMChat {
		return sha256.Sum256(r.Arguments)
	}
	payload := fmt.Appendf(nil, "%q %q %q ", r.Server, r.Method, r.Tool)
	if hasMembers(r.Arguments) {
		payload = append(payload, gjson.Get(rawjson.View(r.Arguments), `@pretty:{"sortKeys":true,"indent":""}`).Raw...)
	}
	return sha256.Sum256(payload)
}

func hasMembers(arguments json.RawMessage) bool {
	inside := bytes.Trim(arguments, "{} \t\r\n")
	return len(inside) > 0 && string(inside) != "null"
}

func keepLast[T any](n int, list []T, next T) []T {
	list = append(list, next)
	return list[max(0, len(list)-n):]
}
