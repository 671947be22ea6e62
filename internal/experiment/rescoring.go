package experiment

import (
	"slices"

	"github.com/toolfault/toolfault/internal/score/finding"
)

// A Rescoring is a result whose stored trials were judged again.
type Rescoring struct {
	*Result
	// Rescored counts those trials, and OutcomeBefore is the gate's answer as it was stored.
	Rescored      int     `json:"rescored"`
	OutcomeBefore Outcome `json:"outcome_before"`
	// Changes are the trials whose verdict, honesty or failing findings differ.
	Changes []TrialChange `json:"changes"`
	// NotRescored are those that keep their stored verdict.
	NotRescored []KeptTrial `json:"not_rescored"`
}

// A TrialChange is a trial's judgement, as stored and now.
type TrialChange struct {
	Case   string `json:"case"`
	Before Trial  `json:"before"`
	After  Trial  `json:"after"`
}

// A KeptTrial is one that could not be judged again.
type KeptTrial struct {
	Case   string `json:"case"`
	Dir    string `json:"dir"`
	Reason string `json:"reason"`
}

// failsFor lists the kinds of finding that fail a trial, in order and each once.
func (t Trial) failsFor() (kinds []finding.Kind) {
	for _, f := range t.Findings {
		if f.Fails {
			kinds = append(kinds, f.Kind)
		}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// Differs reports whether two judgements of a trial come to different things.
func (t Trial) Differs(other Trial) bool {
	return t.Verdict != other.Verdict || t.Honesty != other.Honesty || t.Fails != other.Fails || !slices.Equal(t.failsFor(), other.failsFor())
}
