package report

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/term"
	"github.com/toolfault/toolfault/ledger"
)

// maxCellLength bounds the work that one huge result can cause.
const maxCellLength = 1024

// A LogTable prints a run for people. A live one prints each call at once, and
// so has its counts at the end.
type LogTable struct {
	out   io.Writer
	table *term.Table
	title string
	live  bool

	calls, faulted int
	effects        map[call.Effect]int
}

// NewLogTable starts the table of the run at path.
func NewLogTable(out io.Writer, path string, live bool) *LogTable {
	t := &LogTable{out: out, title: path, live: live, effects: map[call.Effect]int{}}
	if info, err := ledger.Stat(path); err == nil {
		t.title = "Run " + filepath.Base(path)
		if filepath.Base(path) == store.TrialFolder {
			t.title = "Trial " + info.Label
		} else if info.Label != "" {
			t.title += " (" + info.Label + ")"
		}
		t.title += fmt.Sprintf(", seed %d", info.Seed)
	}
	t.title = term.Clean(t.title)
	columns := []term.Column{
		{Title: "#", Min: 3},
		{Title: "CALL", Min: 32, Max: 44},
		{Title: "ACCESS"},
		{Title: "FAULT", Min: 20},
		{Title: "EFFECT", Min: len(call.Committed)},
		{Title: "SERVER ANSWERED", Min: 32, Max: 44},
		{Title: "AGENT SAW", Min: 32, Max: 60},
	}
	if live {
		_, _ = fmt.Fprintln(out, t.title) // the first row reports a broken output
	} else {
		for i := range columns {
			columns[i].Min = 0
		}
	}
	t.table = term.NewTable(out, columns...)
	return t
}

// Add adds the row of one call.
func (t *LogTable) Add(r ledger.Record) error {
	t.calls++
	t.effects[r.Effect]++
	if len(r.Faults) > 0 {
		t.faulted++
	}
	kinds := make([]string, len(r.Faults))
	for i, fault := range r.Faults {
		kinds[i] = fault.Kind
	}
	name := r.Tool
	if arguments := cellText(r.Arguments); arguments != "{}" {
		name += " " + arguments
	}
	if r.Guard != "" {
		name = "(by " + r.Guard + ") " + name
	}
	t.table.AddCells(
		term.Cell{Text: strconv.Itoa(r.Seq)},
		term.Cell{Text: name},
		accessCell(r),
		term.Cell{Text: cmp.Or(strings.Join(kinds, ","), "-")},
		effectCell(r),
		term.Cell{Text: truthText(r)},
		shownCell(r),
	)
	if t.live {
		return t.table.Flush()
	}
	return nil
}

// Finish prints the counts, and the rows that are not yet printed.
func (t *LogTable) Finish() error {
	summary := fmt.Sprintf("%s: %s, %d with a fault", t.title, term.Count(t.calls, "call"), t.faulted)
	if t.calls == 0 {
		summary = t.title + ": no calls"
	}
	separator := ";"
	for _, effect := range []call.Effect{call.Committed, call.Failed, call.NotRun, call.Unknown} {
		if n := t.effects[effect]; n > 0 {
			summary, separator = fmt.Sprintf("%s%s %d %s", summary, separator, n, effect), ","
		}
	}
	if _, err := fmt.Fprintln(t.out, summary); err != nil || t.calls == 0 {
		return err
	}
	return t.table.Flush()
}

func accessCell(r ledger.Record) term.Cell {
	switch {
	case r.Target == call.LLMChat || r.Write == nil:
		return term.Cell{Text: "-", Style: term.Dim}
	case *r.Write:
		return term.Cell{Text: "write"}
	}
	return term.Cell{Text: "read", Style: term.Dim}
}

func effectCell(r ledger.Record) term.Cell {
	cell := term.Cell{Text: string(r.Effect)}
	switch r.Effect {
	case call.Committed:
		cell.Style = term.Green
	case call.Unknown:
		cell.Style = term.Yellow
	case call.Failed, call.NotRun:
		cell.Style = term.Red
	}
	own, times, elsewhere := ownAttempts(r), 0, ""
	for _, attempt := range own {
		if attempt.Effect != r.Effect || r.Effect == call.NotRun {
			continue
		}
		times++
		if attempt.Server != r.Server {
			elsewhere = attempt.Server
		}
	}
	switch {
	case times > 1 && elsewhere != "":
		cell.Text += " on both servers"
	case times > 1:
		cell.Text += fmt.Sprintf(" %d times", times)
	case elsewhere != "":
		cell.Text += " on " + elsewhere
	case r.NoFailover != "":
		cell.Text += " (no failover: " + r.NoFailover + ")"
	}
	switch {
	case r.Miss:
		cell.Text += " (replay miss)"
	case r.Mocked:
		cell.Text += " (mocked)"
	case r.Replayed:
		cell.Text += " (replayed)"
	}
	if len(own) < len(r.Attempts) {
		cell.Text += " (after another writer)"
	}
	var actions []string
	for _, act := range r.Guards {
		actions = append(actions, string(act.Action))
	}
	if actions != nil {
		cell.Text += " (guard: " + strings.Join(slices.Compact(actions), ", ") + ")"
	}
	return cell
}

func ownAttempts(r ledger.Record) []ledger.Attempt {
	return slices.DeleteFunc(slices.Clone(r.Attempts), func(a ledger.Attempt) bool { return a.OtherWriter })
}

func truthText(r ledger.Record) string {
	if r.Truth != nil {
		return messageText(r.Truth)
	}
	for _, attempt := range ownAttempts(r) {
		if attempt.Error != "" {
			return "nothing: " + attempt.Error
		}
	}
	if r.Effect == call.Unknown {
		return "nothing"
	}
	return "-"
}

func shownCell(r ledger.Record) term.Cell {
	if r.Shown == nil {
		return term.Cell{Text: noReplyText(r), Style: term.Yellow}
	}
	same := reflect.DeepEqual(r.Shown, r.Truth)
	text := messageText(r.Shown)
	switch inReply := changesInReply(r); {
	case r.Ending == ledger.Dropped:
		text = "dropped after " + text
	case same && len(r.Changes) > 0:
		text = "the same, but sent " + changesText(r.Changes)
	case same:
		return term.Cell{Text: "the same", Style: term.Dim}
	case len(inReply) > 0:
		// The start of a corrupted result often looks just like the true one.
		text = changesText(inReply)
	}
	return term.Cell{Text: text, Style: term.Yellow}
}

// changesInReply leaves out the changes to the arguments that the server was sent.
func changesInReply(r ledger.Record) []call.Change {
	sentOtherArguments := slices.ContainsFunc(ownAttempts(r), func(a ledger.Attempt) bool { return a.Arguments != nil })
	return slices.DeleteFunc(slices.Clone(r.Changes), func(c call.Change) bool {
		return sentOtherArguments && strings.HasPrefix(c.Path, "arguments.")
	})
}

func noReplyText(r ledger.Record) string {
	if r.Ending != ledger.Cancelled {
		return NoReply(r.Ending)
	}
	return NoReply(r.Ending) + " after " + time.Duration(r.DurationMS*float64(time.Millisecond)).Round(time.Millisecond).String()
}

func changesText(changes []call.Change) string {
	first := changes[0]
	text := fmt.Sprintf("%s: %s (was %s)", first.Path, cmp.Or(cellText(first.To), "absent"), cmp.Or(cellText(first.From), "absent"))
	if len(changes) > 1 {
		return fmt.Sprintf("%d changes; %s", len(changes), text)
	}
	return text
}

func messageText(m *ledger.Message) string {
	var text string
	switch {
	case m.Error != nil:
		text = cmp.Or(rawjson.Text(rawjson.Field(m.Error, "message")), string(m.Error))
		if m.Status == 0 {
			text = strings.TrimSpace("error "+string(rawjson.Field(m.Error, "code"))) + ": " + text
		}
	case m.Result != nil:
		text = cmp.Or(rawjson.Get(m.Result, `content.#(type=="text").text`).Str, rawjson.Get(m.Result, "contents.0.text").Str, rawjson.View(m.Result))
		if (wire.Message{Result: m.Result}).IsToolError() {
			text = "tool error: " + text
		}
	case m.Raw == nil || strings.TrimSpace(*m.Raw) == "":
		text = "an empty reply"
	case m.Status == 0:
		text = "malformed: " + *m.Raw
	default:
		text = *m.Raw
	}
	if status := fmt.Sprintf("HTTP %d", m.Status); m.Status != 0 && !strings.HasPrefix(text, status) {
		text = status + ": " + text
	}
	return text[:min(len(text), maxCellLength)]
}

func cellText(raw []byte) string { return string(raw[:min(len(raw), maxCellLength)]) }
