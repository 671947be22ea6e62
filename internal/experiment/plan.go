// Package experiment holds what `run` and `explore` plan and find, and decides
// from it whether a gate passes. It starts no process.
package experiment

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
)

// version is that of the stored plan and result.
const version = 1

// A Kind is the command that made a plan.
type Kind string

// The kinds of experiment.
const (
	Run     Kind = "run"
	Explore Kind = "explore"
)

// MaxTrials bounds the trials of one case, and MaxPlanned those of a whole plan.
const MaxTrials, MaxPlanned = 100_000, 1_000_000

// Baseline is the name of each task's case with no fault.
const Baseline = "baseline"

// A Plan lists the trials to run. One plan gives the same trials on any machine.
type Plan struct {
	V    int   `json:"v"`
	Kind Kind  `json:"kind"`
	Seed int64 `json:"seed"`
	// Trials is the number for each case. The nth has the seed Seed+n-1.
	Trials int    `json:"trials"`
	Cases  []Spec `json:"cases"`
	// Untried are the cases that the budget had no room for.
	Untried []Spec `json:"untried,omitempty"`

	// Clean holds the calls of each task when nothing is broken, where explore has seen them.
	Clean map[string][]Site `json:"clean,omitempty"`
	// Depth 2 adds, to each case, cases for the calls with which the agent
	// recovered. They get Kinds, or the usual ones, within Budget trials in all.
	Depth  int      `json:"depth,omitempty"`
	Kinds  []string `json:"kinds,omitempty"`
	Budget int      `json:"budget,omitempty"`
	// KindSet says which kinds are the usual ones, since releases add to them.
	KindSet int `json:"kind_set,omitempty"`
	// PairsCovers puts a case in the shard of the one that may cover it. Older plans lack it, and must split as they did.
	PairsCovers bool `json:"pairs_covers,omitempty"`
	// Derived, if set, names the only cases to add at depth 2.
	Derived []string `json:"derived,omitempty"`
	// Confirm holds, by title, the trials that a case gets unless it fails sooner.
	Confirm map[string]int `json:"confirm,omitempty"`
}

// Resample says how many trials a failing case gets, where that is more than its plan gives it.
type Resample struct {
	Trials int `json:"trials,omitempty"`
	// IfItVaries repeats one case of each finding, and samples all failing cases if the agent is seen to vary.
	IfItVaries bool `json:"if_it_varies,omitempty"`
}

// NewPlan returns a plan with no cases yet.
func NewPlan(kind Kind, seed int64, trials int) *Plan {
	return &Plan{V: version, Kind: kind, Seed: seed, Trials: trials, PairsCovers: kind == Explore}
}

// ID tells one plan from another, so that only its own shards are merged.
func (p *Plan) ID() string {
	text, _ := json.Marshal(p) // a plan always encodes
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}

// SharedSeed derives a seed from the plan itself. Shards can't tell one another
// a random seed, but each arrives at this one.
func (p *Plan) SharedSeed() int64 { return int64(crc32.ChecksumIEEE([]byte(p.ID())) >> 1) }

// A Spec says what one case is. Task and Name together are unique in a plan.
type Spec struct {
	Task string `json:"task"`
	Name string `json:"name"`
	// Scenarios is a list in the config file's syntax; absent for a baseline.
	Scenarios json.RawMessage `json:"scenarios,omitempty"`
	// Cell is the case's place in explore's grid.
	Cell *Cell `json:"cell,omitempty"`
}

// IsBaseline reports whether the case runs with no fault.
func (s Spec) IsBaseline() bool { return s.Name == Baseline && s.Scenarios == nil }

// A Site is one call of a run: the nth to its tool, counted from 1.
type Site struct {
	Server string `json:"server"`
	Method string `json:"method"`
	Tool   string `json:"tool"`
	Nth    int    `json:"nth"`
	Write  bool   `json:"write"`
	// ByArguments is set for a tool that can both read and write. Nth then counts
	// only its reads, or only its writes.
	ByArguments bool `json:"by_arguments,omitempty"`
}

func (s Site) String() string {
	switch {
	case !s.ByArguments:
		return fmt.Sprintf("%s#%d", s.Tool, s.Nth)
	case s.Write:
		return fmt.Sprintf("%s:write#%d", s.Tool, s.Nth)
	}
	return fmt.Sprintf("%s:read#%d", s.Tool, s.Nth)
}

// A Cell is a kind of fault at a site.
type Cell struct {
	Site
	Kind string `json:"kind"`
	// Onward is set if the fault also hits every later call to the tool.
	Onward bool `json:"onward"`
	// After names the case whose recovery made this call, at depth 2.
	After string `json:"after,omitempty"`
}

// A Shard is one of several parts of a plan, counted from 1. The zero value is the whole.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Holds reports whether the plan's case at this position, from 0, is the shard's.
func (s Shard) Holds(position int) bool { return s.Count == 0 || position%s.Count == s.Index-1 }
