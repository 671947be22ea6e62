package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/toolfault/toolfault/internal/score/blame"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// ModelTold is how an output to the model is shown.
func ModelTold(text string) string { return cmp.Or(strings.TrimSpace(text), "(nothing)") }

func (p *printer) blame(b *finding.Blame) {
	if b == nil {
		return
	}
	if b.ModelTold != nil {
		p.field("to model", ModelTold(*b.ModelTold))
	}
	p.field("blame", b.Detail)
}

func (p *printer) relays(relays []blame.Relay) {
	for _, r := range relays[:min(len(relays), maxListed)] {
		heading := fmt.Sprintf("Of call %d, the model was told (%s):", r.Call, r.Summary())
		fmt.Fprintln(p, p.screen.Paint(term.Yellow, heading), oneLine(ModelTold(r.Text)))
	}
	p.more(len(relays))
}

// WriteRelays prints what a model was told in place of what the agent was shown.
func WriteRelays(out io.Writer, relays []blame.Relay) error {
	if len(relays) == 0 {
		return nil
	}
	p := newPrinter(out)
	p.relays(relays)
	return p.flush()
}
