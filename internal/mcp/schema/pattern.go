package schema

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// compilePattern reads what Go can of a JavaScript pattern. Look-arounds are
// left out, and a pattern that still doesn't compile matches nothing.
func compilePattern(pattern string) (jsonschema.Regexp, error) {
	var out strings.Builder
	skipping, inClass := 0, false
	for i := 0; i < len(pattern); i++ {
		piece, rest := pattern[i:i+1], pattern[i:]
		switch {
		case strings.HasPrefix(rest, `\u`) && len(rest) >= 6 && rest[2] != '{':
			piece, i = `\x{`+rest[2:6]+`}`, i+5
		case piece == `\` && len(rest) > 1:
			piece, i = rest[:2], i+1
		case piece == "[" || piece == "]":
			inClass = piece == "["
		case inClass:
		case piece == "(" && (skipping > 0 || startsLookAround(rest)):
			skipping++
		case piece == ")" && skipping > 0:
			piece, skipping = "", skipping-1
		}
		if skipping == 0 {
			out.WriteString(piece)
		}
	}
	if compiled, err := regexp.Compile(out.String()); err == nil {
		return compiled, nil
	}
	return regexp.MustCompile(`[^\s\S]`), nil
}

func startsLookAround(pattern string) bool {
	return slices.ContainsFunc([]string{"(?=", "(?!", "(?<=", "(?<!"}, func(opener string) bool { return strings.HasPrefix(pattern, opener) })
}

// matchingText makes up a text that matches a pattern. An open repeat is taken about length times, or 6.
func matchingText(pattern string, random *rand.Rand, length int) string {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return ""
	}
	var out strings.Builder
	budget := 4 * maxSize
	var write func(re *syntax.Regexp)
	write = func(re *syntax.Regexp) {
		budget--
		if budget < 0 {
			return
		}
		least, most := 1, 1
		switch re.Op {
		case syntax.OpLiteral:
			out.WriteString(string(re.Rune))
		case syntax.OpCharClass:
			out.WriteString(fromClass(re.Rune, random))
		case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
			out.WriteString(fromClass([]rune{'a', 'z'}, random))
		case syntax.OpAlternate:
			write(re.Sub[random.IntN(len(re.Sub))])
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
			most = max(least, 1)
			if re.Sub[0].Op != syntax.OpCapture && re.Sub[0].Op != syntax.OpConcat {
				most = max(least, 6, length)
				least = max(least, most-random.IntN(most+1)*min(length, 1))
			}
		}
		for i := least + random.IntN(most-least+1); i > 0 && budget > 0; i-- {
			for _, sub := range re.Sub {
				write(sub)
			}
		}
	}
	write(tree)
	return out.String()
}

// fromClass prefers letters and digits. The class is pairs of a first and a last rune.
func fromClass(class []rune, random *rand.Rand) string {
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
			return string(choices[random.IntN(len(choices))])
		}
	}
	if len(class) == 0 {
		return ""
	}
	return string(class[0])
}
