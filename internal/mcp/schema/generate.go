package schema

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// The bounds on what a recursive or greedy schema can ask for.
const (
	fullDepth = 5 // below this, only what is required
	maxDepth  = 24
	maxValues = 5000
	maxSize   = 1 << 16
	attempts  = 24
)

// Hints make a generated value believable. Only Rand is required.
type Hints struct {
	Rand *rand.Rand
	// Echo is JSON, such as a call's arguments, whose members are repeated where their names and types fit.
	Echo []byte
	// Text is what a message says.
	Text string
	// Now is the time in made-up dates. When it is zero, that is a fixed day.
	Now time.Time
	// Fresh reports whether a made-up identifier may be used. Nil takes any.
	Fresh func(identifier string) bool
}

// Generate makes up a JSON value that fits the schema and reads as a success.
// Equal hints give equal bytes. It returns false if it found no such value.
func (s *Schema) Generate(h Hints) ([]byte, bool) {
	if h.Now.IsZero() {
		h.Now = time.Date(2026, time.March, 3, 9, 41, 27, 0, time.UTC)
	}
	echo, _ := decode(h.Echo) // only its depth counts
	s.budget.renew(len(h.Echo), echo)
	for attempt := range attempts {
		g := generator{Hints: h, budget: s.budget, varied: attempt > 1, sparse: attempt%2 == 1}
		if value := g.value(rules{s.root}, slot{scope: h.Echo}); value != nil && fits(rules{s.root}, value) {
			return value, true
		}
	}
	return nil, false
}

// Wrap returns a text as the value of a schema whose one member takes it, as
// servers wrap a plain result. A member that is no string takes the text's JSON.
// It returns false for any other schema.
func (s *Schema) Wrap(text string) ([]byte, bool) {
	names := rules{s.root}.expand(firstBranch).names()
	if len(names) != 1 || payload.NamesIdentifier(names[0]) && strings.Contains(text, " ") {
		return nil, false
	}
	for _, value := range [][]byte{rawjson.Quote(text), wire.OneLine([]byte(text))} {
		wrapped := slices.Concat([]byte("{"), rawjson.Quote(names[0]), []byte(":"), value, []byte("}"))
		if rawjson.Valid(value) && s.Check(wrapped) == nil {
			return wrapped, true
		}
	}
	return nil, false
}

type generator struct {
	Hints
	budget *budget
	// varied leaves choices to chance and sparse leaves out what is optional, once the likeliest value failed.
	varied, sparse bool
	made           int
}

// A slot is the place of a value in the whole.
type slot struct {
	name         string
	depth, index int
	// echo is the value to repeat here, and scope the object in which to look for those of members.
	echo, scope []byte
}

// value returns nil if it runs into a bound.
func (g *generator) value(declared rules, at slot) []byte {
	g.made++
	if g.made > maxValues || at.depth > maxDepth || !g.budget.spend(len(declared)) {
		return nil
	}
	r := declared.expand(func(branches []*jsonschema.Schema) *jsonschema.Schema { return g.branch(branches, at) })
	kind := r.typeName()
	if at.echo != nil && (kind != "object" && kind != "array" || r.canEchoWhole(at.echo)) && fits(declared, at.echo) {
		return wire.OneLine(at.echo)
	}
	if isFailureField(at.name) || at.depth > fullDepth {
		for _, nothing := range []string{"null", "[]", "false", "0", `""`} {
			if (nothing == "null" || isFailureField(at.name)) && fits(declared, []byte(nothing)) {
				return []byte(nothing)
			}
		}
	}
	for _, s := range r {
		if s.Const != nil {
			return encode(*s.Const)
		}
		if s.Enum != nil && len(s.Enum.Values) > 0 {
			return g.enumMember(declared, s.Enum.Values, at)
		}
	}
	switch kind {
	case "object":
		return g.object(r, at)
	case "array":
		return g.array(r, at)
	case "number", "integer":
		return g.number(r, kind == "integer", at)
	case "boolean":
		if g.varied && g.Rand.IntN(2) == 0 || at.index%2 == 1 {
			return []byte("false")
		}
		return []byte("true")
	case "null":
		return []byte("null")
	}
	return g.text(r, at)
}

func fits(r rules, raw []byte) bool {
	value, err := decode(raw)
	return err == nil && r.allow(value)
}

// canEchoWhole reports whether a container can be repeated whole, as the schemas name no members that it might lack.
func (r rules) canEchoWhole(raw []byte) bool {
	return r.names() == nil && (raw[0] != '[' || r.element(0).expand(firstBranch).names() == nil)
}

func firstBranch(branches []*jsonschema.Schema) *jsonschema.Schema { return branches[0] }

// branch prefers what reads as a success, and anything to null.
func (g *generator) branch(branches []*jsonschema.Schema, at slot) *jsonschema.Schema {
	if g.varied || !g.budget.spend(len(branches)) {
		return branches[g.Rand.IntN(len(branches))]
	}
	score := func(branch *jsonschema.Schema) (score int) {
		r := rules{branch}.expand(firstBranch)
		if kind := r.typeName(); kind == "null" || at.depth > fullDepth && (kind == "object" || kind == "array") {
			return -10
		}
		for _, name := range r.required() {
			if !g.budget.spend(1) {
				break
			}
			score += r.member(name).expand(firstBranch).successScore(name)
			if isFailureField(name) {
				score--
			}
		}
		return score + r.successScore(at.name)
	}
	return slices.MaxFunc(branches, func(a, b *jsonschema.Schema) int { return score(a) - score(b) })
}

// successScore rates the one value that the schemas allow, and is 0 if they allow several.
func (r rules) successScore(name string) int {
	for _, s := range r {
		if s.Const != nil {
			return successScore(name, *s.Const)
		}
		if s.Enum != nil && len(s.Enum.Values) == 1 {
			return successScore(name, s.Enum.Values[0])
		}
	}
	return 0
}

func (g *generator) enumMember(r rules, enum []any, at slot) []byte {
	members := slices.DeleteFunc(slices.Clone(enum), func(member any) bool { return !r.allow(member) })
	if len(members) == 0 {
		return nil
	}
	slices.SortStableFunc(members, func(a, b any) int { return successScore(at.name, b) - successScore(at.name, a) })
	if g.varied {
		at.index += g.Rand.IntN(len(members))
	}
	return encode(members[at.index%len(members)])
}

func (g *generator) object(r rules, at slot) []byte {
	least, most := r.bounds(func(s *jsonschema.Schema) (*int, *int) { return s.MinProperties, s.MaxProperties })
	if at.echo != nil && at.echo[0] == '{' {
		at.scope = at.echo
	}
	names, required := r.names(), distinct(r.required())
	if names == nil && at.depth == 0 && !g.sparse { // a tool that returns any object
		names = []string{"id", "status"}
	}
	for len(names) < min(least, maxValues) {
		names = append(names, "item"+g.code(4))
	}
	g.budget.spend(len(names) / bytesPerStep)
	var members []string
	for i, name := range names {
		needed := i < len(required) || len(members) < least
		if !needed && (g.sparse || at.depth >= fullDepth || isFailureField(name) || len(members) >= most || g.made > maxValues/10) {
			continue
		}
		value := g.value(r.member(name), slot{name: name, depth: at.depth + 1, index: at.index, echo: g.echo(at.scope, name), scope: at.scope})
		if value != nil {
			members = append(members, string(rawjson.Quote(name))+":"+string(value))
		} else if needed {
			return nil
		}
	}
	return []byte("{" + strings.Join(members, ",") + "}")
}

// echo finds the member with this name, or failing that one such as contents for addedContents.
func (g *generator) echo(scope []byte, name string) (found []byte) {
	if name == "content" && len(g.Text) > 0 {
		return nil // the result's own text, not what was written
	}
	for i, object := range [][]byte{scope, g.Echo} {
		rawjson.Members(object, func(key string, value []byte) {
			if a, b := names.Fold(key), names.Fold(name); a == b || i == 0 && found == nil && len(a) > 3 && strings.HasSuffix(b, a) {
				found = value
			}
		})
		if found != nil {
			break
		}
	}
	return found
}

func (g *generator) array(r rules, at slot) []byte {
	least, most := r.bounds(func(s *jsonschema.Schema) (*int, *int) { return s.MinItems, s.MaxItems })
	if at.echo == nil {
		at.echo = onlyList(at.scope) // results for the observations that were sent
	}
	echoes := payload.Elements(at.echo)
	count := len(echoes)
	if count == 0 && !g.sparse && at.depth < fullDepth && g.made < maxValues/10 {
		count = 1
	}
	for _, s := range r {
		count = max(count, len(tuple(s)))
		if s.Contains != nil {
			count = max(count, 1)
		}
	}
	var elements [][]byte
	for i := range min(max(count, least), most) {
		element := slot{name: at.name, depth: at.depth + 1, index: i}
		if i < len(echoes) {
			element.echo, element.index = echoes[i], 0
		}
		value := g.value(r.element(i), element)
		if value == nil {
			if i < least {
				return nil
			}
			break
		}
		elements = append(elements, value)
	}
	return wire.Array(elements)
}

func onlyList(object []byte) (list []byte) {
	lists := 0
	rawjson.Members(object, func(_ string, value []byte) {
		if value[0] == '[' {
			list, lists = value, lists+1
		}
	})
	if lists != 1 {
		return nil
	}
	return list
}
