package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// ErrMissingShard is the error for a plan of which only some shards are given.
var ErrMissingShard = errors.New("a shard is missing")

// Merge joins results into one, which is yet to be decided. Shards must make up
// their whole plan. Separate experiments pool the trials of the cases they share.
func Merge(results []*Result) (*Result, error) {
	if err := checkShards(results); err != nil {
		return nil, err
	}
	merged := *results[0]
	if len(results) == 1 {
		return &merged, nil
	}
	merged.Dir, merged.Shard, merged.Seconds, merged.Cases, merged.Untried = "", Shard{}, 0, []Case{}, nil
	merged.Usage = nil
	cases, untried := map[string]int{}, map[string]bool{}
	for _, r := range results {
		merged.Seconds, merged.Interrupted = merged.Seconds+r.Seconds, merged.Interrupted || r.Interrupted
		merged.TokenLimit = max(merged.TokenLimit, r.TokenLimit)
		merged.AddUsage(r.Usage)
		merged.Outage = cmp.Or(merged.Outage, r.Outage)
		for _, c := range r.Cases {
			if i, shared := cases[c.Title()]; shared {
				merged.Cases[i].Trials = slices.Concat(merged.Cases[i].Trials, c.Trials)
				if len(c.Trials) > 0 {
					merged.Cases[i].CoveredBy = ""
				}
			} else {
				cases[c.Title()], merged.Cases = len(merged.Cases), append(merged.Cases, c)
			}
		}
	}
	for _, r := range results {
		for _, spec := range r.Untried {
			if _, tried := cases[spec.Title()]; !tried && !untried[spec.Title()] {
				untried[spec.Title()], merged.Untried = true, append(merged.Untried, spec)
			}
		}
	}
	slices.SortStableFunc(merged.Cases, func(a, b Case) int { return a.Position - b.Position })
	return &merged, nil
}

func checkShards(results []*Result) error {
	type part struct {
		plan  string
		shard Shard
	}
	given := map[part]*Result{}
	for i, r := range results {
		twice := slices.ContainsFunc(results[:i], func(other *Result) bool {
			return other.Plan == r.Plan && other.Started.Equal(r.Started) && other.Shard == r.Shard
		})
		if earlier := given[part{r.Plan, r.Shard}]; twice || earlier != nil && r.Shard.Count > 1 {
			return fmt.Errorf("%s and %s hold the same trials; give each once", earlier.Dir, r.Dir)
		}
		given[part{r.Plan, r.Shard}] = r
	}
	for _, r := range results {
		for index := 1; index <= r.Shard.Count; index++ {
			if given[part{r.Plan, Shard{index, r.Shard.Count}}] == nil {
				return fmt.Errorf("%w: %d/%d of the plan that %s is part of (shards must share their config, flags and seed)",
					ErrMissingShard, index, r.Shard.Count, r.Dir)
			}
		}
	}
	return nil
}
