package page

import (
	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/ui/report"
)

type grid struct {
	Task  string
	Kinds []string
	Rows  []gridRow
}

type gridRow struct {
	Call, After string
	Write       bool
	Cells       [][]sign
}

// A sign stands for one case in a grid.
type sign struct {
	report.Sign
	Anchor string
}

func (s sign) Tone() tone { return toneOf(s.Style) }

func (r *Report) addGrids(grids []experiment.Grid, links anchors) {
	rows := 0
	for _, g := range grids {
		shown := grid{Task: line(g.Task)}
		for _, kind := range g.Kinds {
			shown.Kinds = append(shown.Kinds, line(kind))
		}
		for _, row := range g.Rows {
			rows++
			if rows > maxRows {
				continue
			}
			cells := make([][]sign, len(g.Kinds))
			for i, kind := range g.Kinds {
				if pair, planned := row.Cells[kind]; planned {
					cells[i] = []sign{signOf(pair[0], links), signOf(pair[1], links)}
				}
			}
			shown.Rows = append(shown.Rows, gridRow{Call: line(row.String()), After: line(row.After), Write: row.Write, Cells: cells})
		}
		if shown.Rows != nil {
			r.Grids = append(r.Grids, shown)
		}
	}
	for _, s := range report.Legend(grids) {
		r.Legend = append(r.Legend, sign{Sign: s})
	}
	if rows > maxRows {
		r.note("Only the first %d of %d calls are in the grid.", maxRows, rows)
	}
}

func signOf(c *experiment.Case, links anchors) sign {
	if c == nil {
		return sign{}
	}
	s := sign{Sign: report.SignOf(c), Anchor: links[c.Title()]}
	s.Meaning = line(c.Name + ": " + report.Verdicts(*c))
	return s
}
