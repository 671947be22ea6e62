package agentbreak

import (
	"fmt"
	"io"
	"strconv"

	"github.com/toolfault/toolfault/internal/ui/term"
)

// WriteSummary prints the scorecards in short, or nothing if they hold no call.
func (v *View) WriteSummary(out io.Writer) error {
	var model, mcp scorecard
	v.board.read(func(t *tally) { model, mcp = t.model.scorecard, t.mcp.scorecard })
	if model.RequestsSeen+mcp.RequestsSeen == 0 {
		return nil
	}
	var columns []term.Column
	for _, title := range []string{"SCORECARD", "OUTCOME", "SCORE", "REQUESTS", "INJECTED", "FAILED", "DUPLICATES", "LOOPS"} {
		columns = append(columns, term.Column{Title: title})
	}
	table := term.NewTable(out, columns...)
	row := func(name string, s scorecard) {
		cells := []string{name, s.Outcome}
		for _, n := range []int{s.Score, s.RequestsSeen, s.InjectedFaults, s.Failures, s.Duplicates, s.Loops} {
			cells = append(cells, strconv.Itoa(n))
		}
		if s.RequestsSeen > 0 {
			table.Add(cells...)
		}
	}
	row("model", model)
	row("mcp", mcp)
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintln(out, "This is AgentBreak's score, which counts faults. 'toolfault score' judges what the agent did.")
	return err
}
