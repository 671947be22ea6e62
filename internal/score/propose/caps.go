package propose

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// A ceiling is a numeric field in a read's results that may limit the sum of a write's amounts.
type ceiling struct {
	path     []string
	writes   []use
	exceeded bool
	// reached holds the distinct values of the field that the sum of the amounts equalled exactly.
	reached map[float64]bool
}

func (c *ceiling) score() int {
	if c.exceeded {
		return -1
	}
	return len(c.reached)
}

// capRules proposes that a sum stays within a ceiling. It is not enough that one number was below
// another, since most amounts are below a year. The field's name must suggest a limit, or the sum must
// have reached it at several different values.
func capRules(l link) (rules []Candidate) {
	const maxPerArgument = 2
	for _, name := range l.write.argumentNames() {
		if !l.write.arguments[name].number || isEntityID(name) {
			continue
		}
		ceilings := slices.DeleteFunc(ceilingsOf(l, name), func(c *ceiling) bool {
			return c.score() < 2 && !isCeilingName(c.path[len(c.path)-1], unitOf(name))
		})
		slices.SortStableFunc(ceilings, func(a, b *ceiling) int { return b.score() - a.score() })
		for _, c := range ceilings[:min(len(ceilings), maxPerArgument)] {
			field := strings.Join(c.path, ".")
			reason := fmt.Sprintf("%s gave %s for the same %s, and the sum of %s stayed within it", l.read.label(), field, l.writeKey, name)
			rules = append(rules, newCandidate(Cap, l.write, append(l.idParts(name), c.path...),
				fmt.Sprintf("The %s of %s, summed for each %s, is never more than the %[3]s's %s from %s", name, l.write.label(), l.entity(), field, l.read.label()),
				capCheck(l, name, c.path), evidenceOf(reason, c.writes)))
		}
	}
	return rules
}

func ceilingsOf(l link, name string) (ceilings []*ceiling) {
	const rounding = 1e-6
	byPath := map[string]*ceiling{}
	for _, e := range l.episodes {
		sum, writes := 0.0, []use(nil)
		for _, u := range e.writes {
			if amount, isNumber := number(rawjson.Field(u.Arguments, name)); isNumber && amount > 0 {
				sum, writes = sum+amount, append(writes, u)
			}
		}
		if writes == nil {
			continue
		}
		highest := map[*ceiling]float64{}
		for _, u := range e.reads {
			eachNumber(evidence.Data(u.Served()), nil, func(path []string, value float64) {
				id := fmt.Sprintf("%q", path)
				if byPath[id] == nil {
					byPath[id] = &ceiling{path: path, reached: map[float64]bool{}}
				}
				if earlier, seen := highest[byPath[id]]; !seen || value > earlier {
					highest[byPath[id]] = value
				}
			})
		}
		for c, value := range highest {
			c.writes, c.exceeded = append(c.writes, writes...), c.exceeded || sum-rounding > value
			if math.Abs(sum-value) <= rounding {
				c.reached[value] = true
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(byPath)) {
		ceilings = append(ceilings, byPath[id])
	}
	return ceilings
}

func eachNumber(object []byte, path []string, visit func(path []string, value float64)) {
	const maxDepth = 3
	eachField(object, func(name string, raw []byte) {
		inner := append(slices.Clip(path), name)
		if value, isNumber := number(raw); isNumber && !isEntityID(name) {
			visit(inner, value)
		} else if len(inner) < maxDepth {
			eachNumber(raw, inner, visit)
		}
	})
}
