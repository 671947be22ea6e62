package experiment

import "math"

// A Rate is how often a bug showed, in how many trials.
type Rate struct {
	Share float64 `json:"rate"`
	// Trials is 0 where the share is taken as exact.
	Trials int `json:"trials"`
}

// RateOf returns the rate of hits in one or more trials.
func RateOf(hits, trials int) Rate { return Rate{Round(float64(hits) / float64(trials)), trials} }

// TrialsToRuleOut returns how many trials in a row must lack a bug for it to be 99% sure that
// the bug is gone. The rate may have been luck, so it takes the low end of its interval.
func (r Rate) TrialsToRuleOut() int {
	const doubt = 0.01
	low := r.Share
	if r.Trials > 0 {
		low, _ = Wilson(r.Share*float64(r.Trials), float64(r.Trials))
	}
	return TrialsToShow(low, doubt)
}

// TrialsToShow returns after how many trials a bug of this share has shown, but for a chance of doubt.
func TrialsToShow(share, doubt float64) int {
	if share <= 0 {
		return MaxTrials
	}
	return int(min(max(math.Ceil(math.Log(doubt)/math.Log1p(-share)), 1), MaxTrials))
}
