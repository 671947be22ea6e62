package experiment

import "slices"

// A fault from some call on differs from the fault on that call alone only if the agent calls the
// tool again. Where it didn't, the first case is covered by the second, and is not run.

// Covered is the outcome of a case that would only have repeated another.
const Covered Outcome = "covered"

// Covers maps the index of each case that may be covered to that of the earlier case that would cover it.
func Covers(specs []Spec) map[int]int {
	type place struct {
		task string
		cell Cell
	}
	alone, covers := map[place]int{}, map[int]int{}
	for i, spec := range specs {
		if spec.Cell == nil {
			continue
		}
		at := place{spec.Task, *spec.Cell}
		at.cell.Onward = false
		if !spec.Cell.Onward {
			alone[at] = i
		} else if cover, planned := alone[at]; planned {
			covers[i] = cover
		}
	}
	return covers
}

// HeldBy reports for each of the plan's cases whether it is the shard's. A case goes with the one that may cover it.
func (p *Plan) HeldBy(shard Shard) []bool {
	held, covers := make([]bool, len(p.Cases)), Covers(p.Cases)
	for position := range held {
		held[position] = shard.Holds(position)
		if cover, has := covers[position]; has && p.PairsCovers {
			held[position] = held[cover]
		}
	}
	return held
}

// IsCovered reports whether another case's trials stand for this one's.
func (c Case) IsCovered() bool { return c.CoveredBy != "" && len(c.Trials) == 0 }

// CountCovered returns the number of covered cases.
func (r *Result) CountCovered() (covered int) {
	for _, c := range r.Cases {
		if c.IsCovered() {
			covered++
		}
	}
	return covered
}

// withCoversFilledIn returns a copy in which each covered case has the trials and figures of the case that covers it.
func (r *Result) withCoversFilledIn() *Result {
	filled, byTitle := *r, map[string]Case{}
	filled.Cases = slices.Clone(r.Cases)
	for i, c := range r.Cases {
		byTitle[c.Title()] = c
		if cover, found := byTitle[Spec{Task: c.Task, Name: c.CoveredBy}.Title()]; found && c.IsCovered() {
			cover.Spec, cover.Position, cover.CoveredBy = c.Spec, c.Position, c.CoveredBy
			filled.Cases[i] = cover
		}
	}
	return &filled
}
