package faults

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/mcp/schema"
)

// A schemaGuard keeps look-alikes from breaking a tool's outputSchema.
type schemaGuard struct {
	schema   *schema.Schema
	original []byte
	// broken holds where the server's own result breaks the schema, once that is needed.
	broken map[string]bool
}

// accepts reports whether the changes broke nothing. If they did, it takes the
// look-alikes of the facts to blame away, or gives them one from the enum.
func (g *schemaGuard) accepts(body []byte, changes []call.Change, chosen []*fact, dice *rand.Rand) bool {
	if g.schema == nil || structureOf(body) == nil {
		return true
	}
	violations := g.schema.Check(structureOf(body))
	if violations == nil {
		return true
	}
	if g.broken == nil {
		g.broken = map[string]bool{}
		for _, v := range g.schema.Check(structureOf(g.original)) {
			g.broken[v.Path] = true
		}
	}
	allowed, anyNew := map[string][][]byte{}, false
	for _, v := range violations {
		allowed[v.Path], anyNew = append(allowed[v.Path], v.Allowed...), anyNew || !g.broken[v.Path]
	}
	// A value that is refused itself is to blame; failing that, those in a container that is.
	suspects, choices := wordSet{}, map[string][][]byte{}
	var around [][]byte
	for _, change := range changes {
		if members, refused := allowed[change.Path]; refused {
			suspects.addValue(change.From)
			choices[payload.AsText(change.From)] = members
		}
		for path := change.Path; path != ""; {
			path = path[:max(0, strings.LastIndexByte(path, '.'))]
			if _, refused := allowed[path]; refused && !g.broken[path] {
				around = append(around, change.From)
				break
			}
		}
	}
	if len(suspects) == 0 {
		if !anyNew {
			return true
		}
		for _, raw := range around {
			suspects.addValue(raw)
		}
	}
	blamed := slices.DeleteFunc(slices.Clone(chosen), func(x *fact) bool { return !suspects.has(x.text) })
	if len(blamed) == 0 {
		blamed = chosen
	}
	for _, x := range blamed {
		x.refuse(choices[x.text], dice)
	}
	return false
}

func (s wordSet) addValue(raw []byte) {
	text := payload.AsText(raw)
	s[payload.Fingerprint(text)] = struct{}{}
	payload.Fingerprints(text, func(fingerprint uint64) { s[fingerprint] = struct{}{} })
}

func (x *fact) refuse(enum [][]byte, dice *rand.Rand) {
	if x.wrong, x.refusals = "", x.refusals+1; len(enum) == 0 {
		return
	}
	// Another member is no new identifier, so it ranks as a plain word does.
	x.rank = plainWord
	isString := true
	if len(x.values) > 0 {
		_, isString = x.values[0].Text()
	}
	others := slices.DeleteFunc(slices.Clone(enum), func(member []byte) bool {
		return payload.AsText(member) == x.text || (member[0] == '"') != isString || strings.IndexByte("n[{", member[0]) >= 0
	})
	if len(others) == 0 {
		x.refusals = maxRefusals
		return
	}
	x.wrong = payload.AsText(others[dice.IntN(len(others))])
}
