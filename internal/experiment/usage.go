package experiment

import "github.com/toolfault/toolfault/internal/llm/api"

// An Estimate is what an experiment's faulted trials should cost.
type Estimate struct {
	Trials        int
	Spent, ToCome api.Usage
	// Limit is the most tokens that may be spent, or 0.
	Limit int64
}

// AddUsage adds to what the result's model cost. With nil it adds nothing.
func (r *Result) AddUsage(more *api.Usage) {
	if more == nil {
		return
	}
	sum := *more
	if r.Usage != nil {
		sum = sum.Plus(*r.Usage)
	}
	r.Usage = &sum
}
