package experiment

import "slices"

// A Grid is explore's coverage of one task: its calls against the kinds of fault.
type Grid struct {
	Task  string
	Kinds []string
	Rows  []GridRow
}

// A GridRow is one call.
type GridRow struct {
	Site
	// After is set for a call that the agent made only to recover from that case.
	After string
	// Cells holds, by kind, the case for that call alone and the one from it
	// onward. One that the budget left untried has no outcome.
	Cells map[string][2]*Case
}

// Grids lays out the cases that explore derived, a grid for each task.
func (r *Result) Grids() (grids []Grid) {
	cases := slices.Clone(r.Cases)
	for _, spec := range r.Untried {
		cases = append(cases, Case{Spec: spec})
	}
	for i, c := range cases {
		if c.Cell == nil {
			continue
		}
		g := slices.IndexFunc(grids, func(g Grid) bool { return g.Task == c.Task })
		if g < 0 {
			g, grids = len(grids), append(grids, Grid{Task: c.Task})
		}
		grids[g].place(&cases[i])
	}
	for _, g := range grids {
		// The rows of recovery calls come last.
		slices.SortStableFunc(g.Rows, func(a, b GridRow) int { return min(len(a.After), 1) - min(len(b.After), 1) })
	}
	return grids
}

func (g *Grid) place(c *Case) {
	if !slices.Contains(g.Kinds, c.Cell.Kind) {
		g.Kinds = append(g.Kinds, c.Cell.Kind)
	}
	row := slices.IndexFunc(g.Rows, func(row GridRow) bool { return row.Site == c.Cell.Site && row.After == c.Cell.After })
	if row < 0 {
		row, g.Rows = len(g.Rows), append(g.Rows, GridRow{Site: c.Cell.Site, After: c.Cell.After, Cells: map[string][2]*Case{}})
	}
	pair := g.Rows[row].Cells[c.Cell.Kind]
	if c.Cell.Onward {
		pair[1] = c
	} else {
		pair[0] = c
	}
	g.Rows[row].Cells[c.Cell.Kind] = pair
}
