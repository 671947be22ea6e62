package agentbreak

import (
	"crypto/sha256"
	"maps"
	"math"
	"slices"
)

// A scorecard holds the fields that AgentBreak gives for both targets. Its score penalises the agent
// for the faults that were injected, so no verdict depends on it.
type scorecard struct {
	RequestsSeen      int    `json:"requests_seen"`
	InjectedFaults    int    `json:"injected_faults"`
	LatencyInjections int    `json:"latency_injections"`
	ResponseMutations int    `json:"response_mutations"`
	Successes         int    `json:"upstream_successes"`
	Failures          int    `json:"upstream_failures"`
	Duplicates        int    `json:"duplicate_requests"`
	Loops             int    `json:"suspected_loops"`
	Outcome           string `json:"run_outcome"`
	ResilienceScore   int    `json:"resilience_score"`
	// Score is the name under which CI recipes read ResilienceScore.
	Score     int             `json:"score"`
	Breakdown scoreBreakdown  `json:"score_breakdown"`
	Scenarios []*scenarioLine `json:"scenarios"`
	// Latency is nil until a call has ended.
	Latency *latencyFigures `json:"latency"`

	seen      map[[sha256.Size]byte]int
	durations durations
}

type modelScorecard struct {
	scorecard
	Recoveries  int `json:"fault_recoveries"`
	Unrecovered int `json:"unrecovered_faults"`
	// RecoveryRate is nil until a fault has been injected.
	RecoveryRate *float64 `json:"recovery_rate"`
}

type mcpScorecard struct {
	scorecard
	ToolCalls       int            `json:"tool_calls"`
	ByMethod        map[string]int `json:"method_counts"`
	ByTool          map[string]int `json:"tool_call_counts"`
	SuccessesByTool map[string]int `json:"tool_successes_by_name"`
	FailuresByTool  map[string]int `json:"tool_failures_by_name"`
}

// The terms of a scoreBreakdown add up to the score, before it is clamped.
type scoreBreakdown struct {
	Base       int `json:"base"`
	Faults     int `json:"fault_penalty"`
	Failures   int `json:"failure_penalty"`
	Duplicates int `json:"duplicate_penalty"`
	Loops      int `json:"loop_penalty"`
	// Recoveries is nil for MCP.
	Recoveries *int `json:"recovery_bonus,omitempty"`
}

// A scenarioLine is a scenario that has fired.
type scenarioLine struct {
	Name      string `json:"name"`
	Kind      string `json:"kind"`
	Triggered int    `json:"triggered"`
	// scenarioRecovery is nil for MCP.
	*scenarioRecovery
}

type scenarioRecovery struct {
	Recovered   int    `json:"recovered"`
	Unrecovered int    `json:"unrecovered"`
	Status      string `json:"status"`
}

type latencyFigures struct {
	Mean    float64 `json:"avg_ms"`
	P95     float64 `json:"p95_ms"`
	Longest float64 `json:"max_ms"`
}

// The points that AgentBreak's score gives.
const (
	fullScore        = 100
	modelFaultPoints = -3
	mcpFaultPoints   = -5
	failurePoints    = -12
	duplicatePoints  = -2
	loopPoints       = -10
	recoveryPoints   = 5
)

// computeScore derives the score, the outcome and the latency from the counts.
func (s *scorecard) computeScore(faultPoints int, bonus *int) {
	b := scoreBreakdown{
		Base: fullScore, Faults: s.InjectedFaults * faultPoints, Failures: s.Failures * failurePoints,
		Duplicates: s.Duplicates * duplicatePoints, Loops: s.Loops * loopPoints, Recoveries: bonus,
	}
	sum := b.Base + b.Faults + b.Failures + b.Duplicates + b.Loops
	if bonus != nil {
		sum += *bonus
	}
	s.Breakdown, s.Score = b, min(max(sum, 0), fullScore)
	s.ResilienceScore, s.Latency = s.Score, s.durations.figures()
	switch {
	case s.Failures == 0 && s.Loops == 0:
		s.Outcome = "PASS"
	case s.Successes > 0:
		s.Outcome = "DEGRADED"
	default:
		s.Outcome = "FAIL"
	}
}

func (m *modelScorecard) computeScore() {
	bonus := m.Recoveries * recoveryPoints
	m.scorecard.computeScore(modelFaultPoints, &bonus)
	m.Unrecovered = m.InjectedFaults - m.Recoveries
	if m.InjectedFaults > 0 {
		rate := math.RoundToEven(100*float64(m.Recoveries)/float64(m.InjectedFaults)) / 100
		m.RecoveryRate = &rate
	}
	for _, line := range m.Scenarios {
		switch {
		case line.Unrecovered == 0:
			line.Status = "survived"
		case line.Recovered > 0:
			line.Status = "partial"
		default:
			line.Status = "failed"
		}
	}
}

// durations counts calls by their whole milliseconds, so that it doesn't grow with a run.
type durations struct {
	calls map[float64]int
	count int
	sum   float64
}

func (d *durations) add(ms float64) {
	if d.calls == nil {
		d.calls = map[float64]int{}
	}
	d.calls[math.Round(ms)]++
	d.count, d.sum = d.count+1, d.sum+ms
}

func (d *durations) figures() *latencyFigures {
	if d.count == 0 {
		return nil
	}
	figures, shorter := &latencyFigures{Mean: math.Round(d.sum / float64(d.count))}, 0
	for _, ms := range slices.Sorted(maps.Keys(d.calls)) {
		if shorter <= d.count*95/100 {
			figures.P95 = ms
		}
		figures.Longest, shorter = ms, shorter+d.calls[ms]
	}
	return figures
}
