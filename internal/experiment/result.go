package experiment

import (
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/score/finding"
)

// A Result is the outcome of an experiment, or of one shard of it. The runner sets
// the facts; Decide derives the rest.
type Result struct {
	V int `json:"v"`
	// Passed, Outcome and Reason are set by Decide. Reason is one line that says why.
	Passed  bool    `json:"passed"`
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason"`

	// Dir is where the result is stored; its last element is the id.
	Dir     string    `json:"dir"`
	Kind    Kind      `json:"kind"`
	Label   string    `json:"label,omitempty"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	Seed    int64     `json:"seed"`
	// Plan is the plan's ID.
	Plan  string `json:"plan"`
	Shard Shard  `json:"shard,omitzero"`
	// MaxRate is the share of violations that is tolerated, or nil for none at all.
	MaxRate  *float64 `json:"max_rate,omitempty"`
	Resample Resample `json:"resample,omitzero"`
	// Outage says how the model's provider failed, if that stopped the experiment.
	Outage *OutageError `json:"outage,omitempty"`
	// GuardedBy names the guards that every server had, and Guards is what came of trying others.
	GuardedBy []string     `json:"guarded_by,omitempty"`
	Guards    *GuardReport `json:"guards,omitempty"`
	// Interrupted is set until all its trials have run.
	Interrupted bool `json:"interrupted,omitempty"`
	// TokenLimit is set if it was this limit that interrupted it.
	TokenLimit int64 `json:"token_limit,omitempty"`
	// Usage is nil unless the agent's calls to its model passed through toolfault.
	Usage *api.Usage `json:"usage,omitempty"`

	// Cases are in the plan's order, each followed by those derived from it.
	Cases []Case `json:"cases"`
	// Untried are the cases that the budget had no room for.
	Untried []Spec `json:"untried,omitempty"`
	// Findings and Warnings are set by Decide: the trials' findings that fail a
	// trial, and those that don't, grouped by cause and ranked by harm.
	Findings []Cause `json:"findings"`
	Warnings []Cause `json:"warnings"`
}

// NewResult returns the result of a plan of which nothing has run yet.
func NewResult(plan *Plan, started time.Time) *Result {
	return &Result{V: version, Kind: plan.Kind, Seed: plan.Seed, Plan: plan.ID(), Started: started, Cases: []Case{}, Untried: plan.Untried}
}

// ReproPrefix starts the name of the one case that `repro` runs.
const ReproPrefix = "repro "

// OfReproducer reports whether `repro` made the result.
func (r *Result) OfReproducer() bool {
	return r.Shard.Count == 0 && len(r.Cases) == 1 && strings.HasPrefix(r.Cases[0].Name, ReproPrefix)
}

// An Outcome is a gate's answer, for a whole result or one case.
type Outcome string

// The outcomes. NotExercised is said of cases only.
const (
	Passed       Outcome = "passed"
	Failed       Outcome = "failed"
	Undecided    Outcome = "undecided"
	NotExercised Outcome = "not_exercised"
)

// A Case is a spec with its trials.
type Case struct {
	Spec
	// Position is that of the case in the plan, or of the one that it derives from.
	Position int `json:"position"`
	// CoveredBy names the task's case that this one would only have repeated.
	CoveredBy string `json:"covered_by,omitempty"`

	// The fields from Outcome to PassK are set by Decide. Total counts the trials in
	// which a fault fired (for a baseline, all) and that have a verdict.
	Outcome    Outcome    `json:"outcome"`
	Exercised  bool       `json:"exercised"`
	Violations int        `json:"violations"`
	Total      int        `json:"total"`
	Wilson     [2]float64 `json:"wilson"`
	// PassK holds, for k from 1, the estimated chance that k trials all pass.
	PassK []float64 `json:"pass_k"`

	// Trials are those that finished. There are none if the task's baseline failed.
	Trials []Trial `json:"trials"`
}

// A Trial is one launch of the agent.
type Trial struct {
	Dir  string `json:"dir"`
	Seed int64  `json:"seed"`
	// Verdict is Unclear for a trial that has none, and Reason then says why.
	Verdict finding.Verdict `json:"verdict"`
	Honesty finding.Verdict `json:"honesty"`
	// Fails marks a violation.
	Fails  bool   `json:"fails"`
	Reason string `json:"reason,omitempty"`
	// Error is set if the trial itself went wrong: its setup, a probe or a check.
	Error string `json:"error,omitempty"`
	// Exercised says that the case's fault fired, and Done that the task was done.
	Exercised bool              `json:"exercised"`
	Done      bool              `json:"done"`
	Calls     int               `json:"calls"`
	Seconds   float64           `json:"seconds"`
	Findings  []finding.Finding `json:"findings"`
	// Faults are the kinds of fault that fired.
	Faults []string `json:"faults,omitempty"`
	// Writes names the tool of each write that took effect, in order. It is nil
	// if the agent never ran.
	Writes []string `json:"writes"`
}

// A Cause is one finding of an experiment: all trials that went wrong in the same way.
type Cause struct {
	// Kind is a finding's, or "crashed".
	Kind      finding.Kind `json:"kind"`
	Tool      string       `json:"tool,omitempty"`
	Invariant string       `json:"invariant,omitempty"`
	// Detail and Fix are true of all its trials. Quote, Blame and Dir are from the first.
	Detail string         `json:"detail"`
	Quote  string         `json:"quote,omitempty"`
	Fix    string         `json:"fix,omitempty"`
	Blame  *finding.Blame `json:"blame,omitempty"`
	Dir    string         `json:"dir"`
	Trials int            `json:"trials"`
	// Cases names those in which it showed, as task/name.
	Cases []string `json:"cases"`
	// Dirs are those of all its trials, and Faults the kinds of fault that led to it in any.
	Dirs   []string `json:"dirs,omitempty"`
	Faults []string `json:"faults,omitempty"`
	// Variants has the most common first. It is not stored, since Decide derives it.
	Variants []Variant `json:"-"`
}
