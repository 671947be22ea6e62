package report

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/toolfault/toolfault/internal/experiment"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// The kinds of history entry besides an experiment's own.
const (
	// PlainRun is the ledger of wrap or serve.
	PlainRun = "calls"
	// Unfinished has trials but no result.
	Unfinished = "unfinished"
	Unreadable = "unreadable"
)

// A HistoryEntry is one stored result or plain run.
type HistoryEntry struct {
	ID      string    `json:"id"`
	Dir     string    `json:"dir"`
	Started time.Time `json:"started"`
	Kind    string    `json:"kind"`
	Label   string    `json:"label,omitempty"`
	// Outcome, Reason and Shard are a result's. Reason also says why an entry is unreadable.
	Outcome experiment.Outcome `json:"outcome,omitempty"`
	Reason  string             `json:"reason,omitempty"`
	Shard   experiment.Shard   `json:"shard,omitzero"`
	// CallCounts is set for a plain run.
	*CallCounts
}

// CallCounts are a run's calls, and those among them in which a fault fired.
type CallCounts struct {
	Calls   int `json:"calls"`
	Faulted int `json:"faulted"`
}

// WriteHistory prints a row for each entry, with times in the given zone.
func WriteHistory(out io.Writer, entries []HistoryEntry, zone *time.Location) error {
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
