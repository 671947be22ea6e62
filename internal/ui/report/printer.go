package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/toolfault/toolfault/internal/ui/term"
)

// maxListed bounds each list on a terminal; --json has them whole.
const maxListed = 20

// A printer collects lines for a terminal. All text from tools and agents passes
// through its methods, which keep it harmless.
type printer struct {
	strings.Builder
	out    io.Writer
	screen term.Screen
}

func newPrinter(out io.Writer) *printer { return &printer{out: out, screen: term.Detect(out)} }

func (p *printer) flush() error {
	_, err := io.WriteString(p.out, p.String())
	return err
}

func (p *printer) heading(style term.Style, word, rest string) {
	fmt.Fprintln(p, strings.TrimSpace(p.screen.Paint(style, word)+"  "+oneLine(rest)))
}

func (p *printer) field(label, text string) {
	if text != "" {
		p.labelled(label, oneLine(text))
	}
}

func (p *printer) labelled(label, cleanText string) {
	fmt.Fprintf(p, "  %s %s\n", p.screen.Paint(term.Dim, fmt.Sprintf("%-9s", label)), cleanText)
}

// commands prints each whole, however long.
func (p *printer) commands(all ...Command) {
	for _, c := range all {
		p.labelled(c.Label, c.Line)
	}
}

func (p *printer) more(total int) {
	if total > maxListed {
		fmt.Fprintf(p, "… and %d more; --json lists all\n", total-maxListed)
	}
}

func oneLine(text string) string {
	const maxLength = 240
	return term.Clip(strings.Join(strings.Fields(term.Letters(text[:min(len(text), 8*maxLength)])), " "), maxLength)
}
