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

// A ceiling is a number in a read's results, and how an amount stood to it.
type ceiling struct {
	path     []string
	writes   []use
	exceeded bool
	// reached holds the different values at which the amounts added up to just this.
	reached map[float64]bool
}

func (c *ceiling) fit() int {
	if c.exceeded {
		return -1
	}
	return len(c.reached)
}

// capRules wants more than that one number was below another, as any amount is
// below a year: the names must say so, or the amounts meet it at several values.
func capRules(l link) (rules []Candidate) {
	const most = 2
	for _, name := range l.write.argumentNames() {
		if !l.write.arguments[name].number || namesAThing(name) {
			continue
		}
		ceilings := slices.DeleteFunc(ceilingsOf(l, name), func(c *ceiling) bool {
			return c.fit() < 2 && !namesACeiling(c.path[len(c.path)-1], unitOf(name))
		})
		slices.SortStableFunc(ceilings, func(a, b *ceiling) int { return b.fit() - a.fit() })
		for _, c := range ceilings[:min(len(ceilings), most)] {
			field := strings.Join(c.path, ".")
			reason := fmt.Sprintf("%s gave %s for the same %s, and the sum of %s stayed within it", l.read.label(), field, l.writeKey, name)
			rules = append(rules, newCandidate(Cap, l.write, append(l.about(name), c.path...),
				fmt.Sprintf("The %s of %s, summed for each %s, is never more than the %[3]s's %s from %s", name, l.write.label(), l.thing(), field, l.read.label()),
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
	const deepest = 3
	eachField(object, func(name string, raw []byte) {
		inner := append(slices.Clip(path), name)
		if value, isNumber := number(raw); isNumber && !namesAThing(name) {
			visit(inner, value)
		} else if len(inner) < deepest {
			eachNumber(raw, inner, visit)
		}
	})
}
