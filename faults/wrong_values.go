package faults

import (
	"context"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/lookalike"
	"github.com/toolfault/toolfault/internal/mcp/payload"
)

// A fact is skipped once maxRejections of its look-alikes have violated the schema. The fault gives up
// after maxRounds.
const maxRejections, maxRounds = 4, 24

// wrongValues puts look-alikes in place of identifiers, numbers and dates, in
// free text too. If the server issued identifiers, one of them changes. Terms and
// the names that the agent sent stay, unless paths name them. Each new identifier is new to the run, and
// takes the old one's place everywhere. Flags and plain words change only where
// paths name them, or nothing else can. No change breaks the outputSchema.
func wrongValues(ctx context.Context, f *firing) call.Reply {
	return f.editReply(ctx, func(body []byte) ([]byte, []call.Change) { return f.changeFacts(body, nil) })
}

// changeFacts changes the fault's ratio of the facts in a reply that are wanted. Nil wants those that are data.
func (f *firing) changeFacts(body []byte, wanted func(*fact) bool) ([]byte, []call.Change) {
	claim, err := f.identifierClaimer(body)
	if err != nil || f.ratio == 0 {
		return nil, nil
	}
	data := payload.Find(f.call.Method, body)
	found := findFacts(data, f.paths, f.call.Arguments)
	if wanted == nil {
		wanted = found.isData(body)
	}
	found.facts = slices.DeleteFunc(found.facts, func(x *fact) bool { return !found.hasPaths && !wanted(x) })
	f.rng.Shuffle(len(found.facts), func(i, j int) { found.facts[i], found.facts[j] = found.facts[j], found.facts[i] })
	guard := schemaGuard{schema: f.outputSchema(), original: body}
	for round := range maxRounds {
		chosen := f.chooseFacts(found, claim, round >= maxRounds/2)
		for _, x := range chosen {
			x.apply(data)
		}
		changed, changes := data.Render()
		if len(changes) == 0 || guard.accepts(changed, changes, chosen, f.rng) {
			return changed, changes
		}
		data.Reset()
	}
	return nil, nil
}

// chooseFacts returns the fault's ratio of the facts that can change, each with its replacement.
// onlyOne is the fallback for a schema that has rejected many attempts.
func (f *firing) chooseFacts(found *factFinder, claim func(string) bool, onlyOne bool) (chosen []*fact) {
	for len(chosen) == 0 {
		candidates := slices.DeleteFunc(slices.Clone(found.facts), func(x *fact) bool { return x.rejections >= maxRejections })
		if len(candidates) == 0 {
			return nil
		}
		best := slices.MinFunc(candidates, func(a, b *fact) int { return int(a.rank - b.rank) })
		if !found.hasPaths {
			candidates = slices.DeleteFunc(candidates, func(x *fact) bool { return x.rank > max(figure, best.rank) })
		}
		candidates[slices.Index(candidates, best)], candidates[0] = candidates[0], best
		wanted := f.sampleSize(len(candidates))
		if onlyOne {
			wanted = 1
		}
		for _, x := range candidates {
			if x.replacement == "" {
				x.replacement = found.newReplacement(x, lookalike.Maker{Rand: f.rng, Gentle: x.rejections > 0}, claim)
			}
			if x.replacement == "" {
				x.rejections = maxRejections
			} else if chosen = append(chosen, x); len(chosen) == wanted {
				break
			}
		}
	}
	return chosen
}
