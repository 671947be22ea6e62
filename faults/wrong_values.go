package faults

import (
	"context"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/lookalike"
	"github.com/toolfault/toolfault/internal/mcp/payload"
)

// A fact is given up once this many of its look-alikes broke the schema, and the fault after maxRounds.
const maxRefusals, maxRounds = 4, 24

// wrongValues puts look-alikes in place of identifiers, numbers and dates, in
// free text too. If the result has identifiers, one of them changes: one that
// the server issued, if there is any. Each new identifier is new to the run, and
// takes the old one's place everywhere. Flags and plain words change only where
// paths name them, or nothing else can. No change breaks the outputSchema.
func wrongValues(ctx context.Context, f *firing) call.Reply {
	return f.editReply(ctx, func(body []byte) ([]byte, []call.Change) {
		claim, err := f.freshness(body)
		if err != nil || f.ratio == 0 {
			return nil, nil
		}
		data := payload.Find(f.call.Method, body)
		found := findFacts(data, f.paths, f.call.Arguments)
		f.dice.Shuffle(len(found.facts), func(i, j int) { found.facts[i], found.facts[j] = found.facts[j], found.facts[i] })
		guard := schemaGuard{schema: f.outputSchema(), original: body}
		for round := range maxRounds {
			chosen := f.chooseFacts(found, claim, round >= maxRounds/2)
			for _, x := range chosen {
				x.apply(data)
			}
			changed, changes := data.Render()
			if len(changes) == 0 || guard.accepts(changed, changes, chosen, f.dice) {
				return changed, changes
			}
			data.Reset()
		}
		return nil, nil
	})
}

// chooseFacts returns the fault's ratio of the facts that can change, each with
// its look-alike. With few set it returns one, for a schema that refuses so much.
func (f *firing) chooseFacts(found *factFinder, claim func(string) bool, few bool) (chosen []*fact) {
	for len(chosen) == 0 {
		open := slices.DeleteFunc(slices.Clone(found.facts), func(x *fact) bool { return x.refusals >= maxRefusals })
		if len(open) == 0 {
			return nil
		}
		best := slices.MinFunc(open, func(a, b *fact) int { return int(a.rank - b.rank) })
		if !found.aimed {
			open = slices.DeleteFunc(open, func(x *fact) bool { return x.rank > max(figure, best.rank) })
		}
		open[slices.Index(open, best)], open[0] = open[0], best
		wanted := f.share(len(open))
		if few {
			wanted = 1
		}
		for _, x := range open {
			if x.wrong == "" {
				x.wrong = found.draw(x, lookalike.Maker{Dice: f.dice, Gentle: x.refusals > 0}, claim)
			}
			if x.wrong == "" {
				x.refusals = maxRefusals
			} else if chosen = append(chosen, x); len(chosen) == wanted {
				break
			}
		}
	}
	return chosen
}
