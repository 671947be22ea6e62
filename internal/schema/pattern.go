package schema

import (
	"math/rand/v2"
	"regexp/syntax"
	"strings"
)

// matching makes up a text that matches a pattern. An open repeat is taken about length times, or 6.
func matching(pattern string, dice *rand.Rand, length int) string {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return ""
	}
	var out strings.Builder
	budget := 4 * largest
	var write func(re *syntax.Regexp)
	write = func(re *syntax.Regexp) {
		if budget--; budget < 0 {
			return
		}
		least, most := 1, 1
		switch re.Op {
		case syntax.OpLiteral:
			out.WriteString(string(re.Rune))
		case syntax.OpCharClass:
			out.WriteString(fromClass(re.Rune, dice))
		case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
			out.WriteString(fromClass([]rune{'a', 'z'}, dice))
		case syntax.OpAlternate:
			write(re.Sub[dice.IntN(len(re.Sub))])
			return
		case syntax.OpQuest:
			least = 0
		case syntax.OpStar:
			least, most = 0, -1
		case syntax.OpPlus:
			most = -1
		case syntax.OpRepeat:
			least, most = re.Min, re.Max
		}
		if most < 0 {
			if most = max(least, 1); re.Sub[0].Op != syntax.OpCapture && re.Sub[0].Op != syntax.OpConcat {
				most = max(least, 6, length)
				least = max(least, most-dice.IntN(most+1)*min(length, 1))
			}
		}
		for i := least + dice.IntN(most-least+1); i > 0 && budget > 0; i-- {
			for _, sub := range re.Sub {
				write(sub)
			}
		}
	}
	write(tree)
	return out.String()
}

// fromClass prefers letters and digits. The class is pairs of a first and a last rune.
func fromClass(class []rune, dice *rand.Rand) string {
	for _, preferred := range [][]rune{{'0', '9', 'A', 'Z', 'a', 'z'}, {' ', '~'}} {
		var choices []rune
		for i := 0; i < len(class); i += 2 {
			for j := 0; j < len(preferred); j += 2 {
				for r := max(class[i], preferred[j]); r <= min(class[i+1], preferred[j+1]); r++ {
					choices = append(choices, r)
				}
			}
		}
		if choices != nil {
			return string(choices[dice.IntN(len(choices))])
		}
	}
	if len(class) == 0 {
		return ""
	}
	return string(class[0])
}
