package report

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// WriteHistory prints a row for each entry, with times in the given zone.
func WriteHistory(out io.Writer, entries []store.Entry, zone *time.Location) error {
	table := term.NewTable(out, term.Column{Title: "ID"}, term.Column{Title: "WHEN"}, term.Column{Title: "KIND"},
		term.Column{Title: "LABEL", Max: 30}, term.Column{Title: "OUTCOME", Max: 240})
	for _, e := range entries {
		kind, outcome := e.Kind, term.Cell{Text: e.Reason, Style: term.Yellow}
		if e.Shard.Count > 1 {
			kind += fmt.Sprintf(" %d/%d", e.Shard.Index, e.Shard.Count)
		}
		if e.CallCounts != nil {
			outcome = term.Cell{Text: fmt.Sprintf("%s, %d with a fault", term.Count(e.Calls, "call"), e.Faulted)}
		} else if e.Outcome != "" {
			outcome = term.Cell{Text: OutcomeWord(e.Outcome) + ": " + e.Reason, Style: OutcomeStyle(e.Outcome)}
		}
		table.AddCells(term.Cell{Text: e.ID}, term.Cell{Text: e.Started.In(zone).Format("2006-01-02 15:04")},
			term.Cell{Text: kind}, term.Cell{Text: cmp.Or(e.Label, "-")}, outcome)
	}
	return table.Flush()
}
