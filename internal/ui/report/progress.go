package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/ui/term"
)

// A Progress shows how far an experiment has got: a bar on a terminal, and in a
// log a line now and then.
type Progress struct {
	out        io.Writer
	onTerminal bool
	// start is when the current batch of trials began, and logged when the last line was printed.
	start, logged time.Time
	// done is the count that Show was last given, and doneAt the time.
	done   int
	doneAt time.Time
}

// NewProgress starts the clock.
func NewProgress(out io.Writer) *Progress {
	now := time.Now()
	return &Progress{out: out, onTerminal: term.Detect(out).Width > 0, start: now, logged: now, doneAt: now}
}

// Show reports that done of total trials have run. A count that has not risen begins a new batch.
func (p *Progress) Show(done, total int) {
	const width, logEvery = 24, 15 * time.Second
	if done <= p.done {
		p.start = p.doneAt
	}
	p.done, p.doneAt = done, time.Now()
	text := fmt.Sprintf("%d/%d trials", done, total)
	if done > 0 && done < total {
		left := time.Since(p.start) / time.Duration(done) * time.Duration(total-done)
		text += fmt.Sprintf(", about %v left", left.Round(time.Second))
	}
	if p.onTerminal {
		filled := width * done / max(total, done, 1)
		fmt.Fprintf(p.out, "\r%s%s %s\x1b[K", strings.Repeat("█", filled), strings.Repeat("░", width-filled), text)
	} else if time.Since(p.logged) >= logEvery {
		p.logged = time.Now()
		fmt.Fprintln(p.out, text)
	}
}

// Clear takes the bar away.
func (p *Progress) Clear() {
	if p.onTerminal {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}
