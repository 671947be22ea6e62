package agentbreak

import (
	"fmt"
	"io"
	"strconv"

	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// maxSummaryBytes is the size of the largest run that is summarised at exit. Reading back a day's
// calls would take seconds, and far more memory than serving them did.
const maxSummaryBytes = 16 << 20

// WriteSummary prints the scorecards in short, or nothing if they hold no call.
func (v *View) WriteSummary(out io.Writer) error {
	if store.Size(v.dir) > maxSummaryBytes {
		_, err := fmt.Fprintf(out, "No summary, since the run is over %d MiB. 'toolfault score' judges what the agent did.\n", maxSummaryBytes>>20)
		return err
	}
	t, err := v.current()
	if err != nil || t.model.RequestsSeen+t.mcp.RequestsSeen == 0 {
		return err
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
	row("model", t.model.scorecard)
	row("mcp", t.mcp.scorecard)
	if err := table.Flush(); err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, "This is AgentBreak's score, which counts faults. 'toolfault score' judges what the agent did.")
	return err
}
