package invariant

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/toolfault/toolfault/internal/names"
)

const maxCheckBytes = 64 << 10

func dialect() *syntax.FileOptions { return &syntax.FileOptions{Set: true} }

func builtinNames() []string {
	return append(slices.DeleteFunc(starlark.Universe.Keys(), func(name string) bool { return name == "print" }), "sum")
}

func compile(source string) (syntax.Expr, *analysis, error) {
	tree, err := parse(source)
	if err != nil {
		return nil, nil, err
	}
	used := &analysis{names: map[string]bool{}}
	used.visit(tree, scope{})
	if used.err != nil {
		return nil, nil, used.err
	}
	// Resolving modifies the tree, so the one to evaluate is parsed again.
	known := func(string) bool { return true }
	if _, err := resolve.ExprOptions(dialect(), tree, known, known); err != nil {
		return nil, nil, err
	}
	tree, err = parse(source)
	return tree, used, err
}

func parse(source string) (syntax.Expr, error) {
	source = strings.TrimSpace(source)
	switch {
	case source == "":
		return nil, errors.New("the check is empty")
	case len(source) > maxCheckBytes:
		return nil, fmt.Errorf("the check is longer than %d KiB; split it up", maxCheckBytes>>10)
	}
	tree, err := dialect().ParseExpr("check", source, 0)
	if err != nil && strings.Contains(source, "\n") {
		// In brackets, an expression may go on over several lines.
		if bracketed, again := dialect().ParseExpr("check", "("+source+"\n)", 0); again == nil {
			return bracketed, nil
		}
	}
	if problem, is := errors.AsType[syntax.Error](err); is {
		if advice := adviceFor(source, problem.Msg); advice != "" {
			return nil, errors.New(advice)
		}
		place := fmt.Sprintf("column %d", problem.Pos.Col)
		if problem.Pos.Line > 1 {
			place = fmt.Sprintf("its line %d, %s", problem.Pos.Line, place)
		}
		return nil, fmt.Errorf("not a valid expression at %s: %s", place, problem.Msg)
	}
	return tree, err
}

// adviceFor returns advice for syntax from other languages that Starlark rejects, or "".
func adviceFor(source, message string) string {
	if strings.Contains(message, "does not associate") {
		return "Starlark has no chained comparisons; write a < b and b < c"
	}
	if strings.HasPrefix(message, "got for") {
		return "Starlark has no generator expressions; put it in square brackets, as in all([x > 0 for x in xs])"
	}
	code := regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'`).ReplaceAllString(source, `""`)
	for _, habit := range [][2]string{
		{`[“”‘’]`, "curly quotes are not quotes here; type straight ones"},
		{`\b(load|import)\b`, noIOMessage},
		{`\bis\b`, `Starlark has no "is"; write == None or != None`},
		{`\b[fF]""`, `Starlark has no f-strings; write "%s" % x or "{}".format(x)`},
		{`[\w)] *\*\*`, `Starlark has no "**"; write the number out, or multiply`},
		{`&&|\|\||!([^=]|$)`, `write "and", "or" and "not" for &&, || and !`},
		{`\{[^:{}]+\}`, "Starlark has no sets in braces; write set([...])"},
	} {
		if regexp.MustCompile(habit[0]).MatchString(code) {
			return habit[1]
		}
	}
	if strings.HasPrefix(message, "got '='") {
		return `"=" assigns; to compare, write ==`
	}
	return ""
}

const noIOMessage = "a check can't load, print or open anything; to read a file or a database, use a probe"

func unknownName(name string, locals []string) error {
	if slices.Contains([]string{"print", "open", "input", "exec", "eval", "__import__", "os", "sys", "subprocess"}, name) {
		return fmt.Errorf("%s is not available: %s", name, noIOMessage)
	}
	instead := map[string]string{
		"true": "True", "false": "False", "null": "None", "nil": "None", "none": "None",
		"isinstance": `type(x) == "string"`, "map": "[f(x) for x in xs]", "filter": "[x for x in xs if ...]",
		"round": "abs(x - y) < 0.005", "next": "[...][0]",
	}[name]
	if instead != "" {
		return fmt.Errorf("unknown name %q; write %s", name, instead)
	}
	hint := names.DidYouMean(name, append(locals, worldNames()...))
	if valid := slices.Concat(locals, worldNames(), builtinNames()); names.Nearest(name, valid) != "" {
		hint = names.DidYouMean(name, valid)
	}
	return fmt.Errorf("unknown name %q%s", name, hint)
}

// methodsOf returns nil where it isn't known what a value is.
func methodsOf(s *shape) []string {
	switch {
	case s.kind != "" || s.probeVariable != "":
		return []string{"get", "items", "keys", "values"}
	case s.isTool || s.choices != nil:
		return starlark.String("").AttrNames()
	}
	return nil
}
