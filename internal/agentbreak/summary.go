package agentbreak

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// WriteSummary prints the scorecards in short, or nothing if they hold no call.
func (v *View) WriteSummary(out io.Writer) error {
	t, err := v.current()
	if err != nil || t.model.RequestsSeen+t.mcp.RequestsSeen == 0 {
		return err
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "SCORECARD\tOUTCOME\tSCORE\tREQUESTS\tINJECTED\tFAILED\tDUPLICATES\tLOOPS")
	row := func(name string, s scorecard) {
		if s.RequestsSeen > 0 {
			_, _ = fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%d\t%d\t%d\n", name, s.Outcome, s.Score, s.RequestsSeen, s.InjectedFaults, s.Failures, s.Duplicates, s.Loops)
		}
	}
	row("model", t.model.scorecard)
	row("mcp", t.mcp.scorecard)
	_ = table.Flush() // a Builder takes everything
	_, err = fmt.Fprintln(out, text.String()+"This is AgentBreak's score, which counts faults. 'toolfault score' judges what the agent did.")
	return err
}
