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
	// broken holds the paths at which the server's own result violates the schema. It is filled on
	// first use.
	broken map[string]bool
}

// accepts reports whether the changes cause no new schema violation. If they do, it clears the
// replacements of the facts responsible, or picks new ones from the schema's enum.
func (g *schemaGuard) accepts(body []byte, changes []call.Change, chosen []*fact, rng *rand.Rand) bool {
	if g.schema == nil || structuredContent(body) == nil {
		return true
	}
	violations := g.schema.Check(structuredContent(body))
	if violations == nil {
		return true
	}
	if g.broken == nil {
		g.broken = map[string]bool{}
		for _, v := range g.schema.Check(structuredContent(g.original)) {
			g.broken[v.Path] = true
		}
	}
	allowed, anyNew := map[string][][]byte{}, false
	for _, v := range violations {
		allowed[v.Path], anyNew = append(allowed[v.Path], v.Allowed...), anyNew || !g.broken[v.Path]
	}
	// Suspect the values that violate the schema themselves. If there are none, suspect those inside a
	// container that does.
	suspects, choices := wordSet{}, map[string][][]byte{}
	var inContainers [][]byte
	for _, change := range changes {
		if members, refused := allowed[change.Path]; refused {
			suspects.addValue(change.From)
			choices[payload.AsText(change.From)] = members
		}
		for path := change.Path; path != ""; {
			path = path[:max(0, strings.LastIndexByte(path, '.'))]
			if _, refused := allowed[path]; refused && !g.broken[path] {
				inContainers = append(inContainers, change.From)
				break
			}
		}
	}
	if len(suspects) == 0 {
		if !anyNew {
			return true
		}
		for _, raw := range inContainers {
			suspects.addValue(raw)
		}
	}
	blamed := slices.DeleteFunc(slices.Clone(chosen), func(x *fact) bool { return !suspects.has(x.text) })
	if len(blamed) == 0 {
		blamed = chosen
	}
	for _, x := range blamed {
		x.reject(choices[x.text], rng)
	}
	return false
}

func (s wordSet) addValue(raw []byte) {
	text := payload.AsText(raw)
	s[payload.Fingerprint(text)] = struct{}{}
	payload.Fingerprints(text, func(fingerprint uint64) { s[fingerprint] = struct{}{} })
}

func (x *fact) reject(enum [][]byte, rng *rand.Rand) {
	x.replacement, x.rejections = "", x.rejections+1
	if len(enum) == 0 {
		return
	}
	// Another member of the enum is not a new identifier, so the fact now ranks as a plain word.
	x.rank = plainWord
	isString := true
	if len(x.values) > 0 {
		_, isString = x.values[0].Text()
	}
	others := slices.DeleteFunc(slices.Clone(enum), func(member []byte) bool {
		return payload.AsText(member) == x.text || (member[0] == '"') != isString || strings.IndexByte("n[{", member[0]) >= 0
	})
	if len(others) == 0 {
		x.rejections = maxRejections
		return
	}
	x.replacement = payload.AsText(others[rng.IntN(len(others))])
}
