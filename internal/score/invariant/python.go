package invariant

import (
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"github.com/toolfault/toolfault/internal/names"
)

// FromARC turns a check of ARC's, which is Python, into Starlark. Its context is the probes' state, and
// a probe may be named bare. What has no translation is left for Compile to report.
func FromARC(check string, probes []string) string {
	if len(check) > maxCheckBytes {
		return check
	}
	tokens := regexp.MustCompile(`(?s)"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|#[^\n]*|\s+|is\s+not\b|[\pL\pN_]+|[<>=!]=|<<|>>|.`).FindAllString(check, -1)
	t := translation{tokens: tokens, inState: append([]string{"context"}, probes...)}
	for i, token := range tokens {
		if token == "for" { // a loop's variables hide the probes
			loop := tokens[i : i+max(slices.Index(tokens[i:], "in"), 0)]
			t.inState = slices.DeleteFunc(t.inState, func(name string) bool { return slices.Contains(loop, name) })
		}
	}
	translated := strings.TrimSpace(strings.Join(t.group(), "") + strings.Join(t.tokens, ""))
	if tree, err := parse(translated); err == nil && !isBoolean(tree) {
		return "bool(" + translated + ")" // ARC takes any value for its truth
	}
	return translated
}

type translation struct {
	tokens  []string
	inState []string
}

// group translates up to a closing bracket. An inner pair of brackets comes back as one part.
func (t *translation) group() (parts []string) {
	for len(t.tokens) > 0 && !names.Among(t.tokens[0], ") ] }") {
		token, isField := t.tokens[0], len(parts) > 0 && parts[len(parts)-1] == "."
		t.tokens = t.tokens[1:]
		switch {
		case names.Among(token, "( [ {"):
			token = t.bracketed(token)
		case token[0] == '#':
			continue
		case names.IsDigit(token[0]):
			token = strings.ReplaceAll(token, "_", "")
		case isField:
		case token == "is":
			token = "=="
		case slices.Equal(strings.Fields(token), []string{"is", "not"}):
			token = "!="
		case token == "context" && slices.Contains(t.inState, token):
			token = "state"
		case slices.Contains(t.inState, token) && !slices.Contains(worldNames(), token):
			token = "state." + token
		}
		parts = append(parts, token)
	}
	return unchained(parts)
}

func (t *translation) bracketed(opening string) string {
	parts := t.group()
	inside := strings.Join(parts, "")
	if len(t.tokens) == 0 {
		return opening + inside
	}
	closing := t.tokens[0]
	t.tokens = t.tokens[1:]
	switch {
	case opening == "(" && slices.Contains(parts, "for"):
		inside = "[" + inside + "]"
	case opening == "{" && !slices.Contains(parts, ":") && strings.TrimSpace(inside) != "":
		return "set([" + inside + "])"
	}
	return opening + inside + closing
}

// unchained rewrites a < b < c as a < b and b < c.
func unchained(parts []string) (result []string) {
	start, comparison, isChain := 0, -1, false
	endOperand := func() {
		if isChain { // "not" is to cover the whole chain
			result[start] = " (" + strings.TrimSpace(result[start])
			result = append(result, ") ")
		}
	}
	for _, part := range parts {
		switch {
		case names.Among(part, "and or not if else for in , : ="):
			endOperand()
			start, comparison, isChain = len(result)+1, -1, false
		case names.Among(part, "< <= > >= == !="):
			if comparison >= 0 {
				result, isChain = append(result, " and "+strings.Join(result[comparison+1:], "")), true
			}
			comparison = len(result)
		}
		result = append(result, part)
	}
	endOperand()
	return result
}

func isBoolean(e syntax.Expr) bool {
	switch e := unwrap(e).(type) {
	case *syntax.UnaryExpr:
		return e.Op == syntax.NOT
	case *syntax.CallExpr:
		name, isName := e.Fn.(*syntax.Ident)
		return isName && names.Among(name.Name, "all any bool")
	case *syntax.BinaryExpr:
		if e.Op == syntax.AND || e.Op == syntax.OR {
			return isBoolean(e.X) && isBoolean(e.Y)
		}
		return slices.Contains([]syntax.Token{syntax.EQL, syntax.NEQ, syntax.LT, syntax.LE, syntax.GT, syntax.GE, syntax.IN, syntax.NOT_IN}, e.Op)
	}
	return false
}

// UnknownNames returns the names in a check that stand for nothing.
func UnknownNames(check string) []string {
	tree, err := parse(check)
	if err != nil {
		return nil
	}
	used := &analysis{names: map[string]bool{}}
	used.visit(tree, scope{})
	slices.Sort(used.unknown)
	return slices.Compact(used.unknown)
}
