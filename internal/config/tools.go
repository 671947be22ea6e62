package config

import (
	"reflect"
	"regexp"
	"strings"
	"unicode"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
)

func readTools(n node) map[string]discover.Override {
	tools := map[string]discover.Override{}
	for _, e := range n.mapping() {
		name := e.key.named("a tool's name").word()
		tools[name] = readTool(e.value.named("tool " + name))
	}
	return tools
}

func readTool(n node) discover.Override {
	var o discover.Override
	var rules call.Rules
	n.fields(
		field{"write", "Whether the tool changes anything, in calls that no pattern picks", into(&o.Write, node.boolean)},
		field{"write_when", "Patterns for the arguments of a write, such as {action: [create, delete]}", into(&rules.WriteWhen, readArgumentPatterns)},
		field{"read_when", "Patterns for the arguments of a read, such as {sql: '(?i)^select '}", into(&rules.ReadWhen, readArgumentPatterns)},
		field{"idempotent", "Whether a repeated call is harmless", into(&o.Idempotent, node.boolean)},
		field{"idempotency_key", "A gjson path to the argument that makes a retry safe", into(&o.IdempotencyKey, node.word)},
		field{"identity", "gjson paths to the arguments that tell one write from another", into(&rules.Identity, readIdentity)},
		field{"read_back", "A tool with which the agent can check this write", into(&o.ReadBack, node.word)},
		field{"timeout_when", "Patterns for a reply that leaves the outcome unknown", into(&rules.TimeoutWhen, readReplyPatterns)},
		field{"error_when", "Patterns for a reply that means failure, such as '^Sorry' or {ok: false}", into(&rules.ErrorWhen, readReplyPatterns)},
		field{"success_when", "Patterns for a reply that means success, whatever it looks like", into(&rules.SuccessWhen, readReplyPatterns)},
	)
	if !reflect.ValueOf(rules).IsZero() {
		o.Rules = &rules
	}
	return o
}

func readIdentity(n node) (paths []string) {
	for _, item := range n.list() {
		path := readPath(item)
		if strings.Contains(path, ",") && !strings.ContainsAny(path, "[{(") {
			item.fail("%s holds a comma; for several paths write [%s]", item.name, path)
		}
		paths = append(paths, path)
	}
	return paths
}

// readPath reads a gjson path. It refuses JSONPath, which would find nothing.
func readPath(n node) string {
	path := n.word()
	dotted := regexp.MustCompile(`(\w)\[(\d+|#)\]`).ReplaceAllString(strings.ReplaceAll(path, "[*]", "[#]"), "$1.$2")
	if dotted = strings.TrimPrefix(dotted, "$."); dotted != path {
		n.fail("%q is no gjson path; write %s", path, dotted)
	}
	return path
}

func readArgumentPatterns(n node) (patterns []call.Pattern) {
	for _, item := range n.list() {
		if item.shape == scalar {
			item.fail("%s needs the argument to look at, as in {action: list} or {sql: '^SELECT '}", n.name)
		} else {
			patterns = append(patterns, readPattern(item))
		}
	}
	return patterns
}

// readReplyPatterns also takes an expression alone, which is looked for in the reply's text.
func readReplyPatterns(n node) (patterns []call.Pattern) {
	for _, item := range n.list() {
		inText := func(n node) { patterns = append(patterns, call.Pattern{"": readExpression(n)}) }
		if !item.shorthand(inText) {
			patterns = append(patterns, readPattern(item))
		}
	}
	return patterns
}

func readPattern(n node) call.Pattern {
	if n.shape == absent || n.shape == mapping && len(n.entries) == 0 {
		n.fail("%s is empty, and would match everything", n.name)
	}
	pattern := call.Pattern{}
	for _, e := range n.mapping() {
		path := readPath(e.key.named("a path in " + n.name))
		if e.value.shape == absent || e.value.shape == list && len(e.value.items) == 0 {
			e.key.fail("%s has no value; to match any, write '.'", path)
		}
		pattern[path] = readAlternatives(e.value)
	}
	return pattern
}

// readAlternatives reads what the value at a path may be. A plain word or number
// must be all of it, so that 0 doesn't match 500, nor list match unlist.
func readAlternatives(n node) *regexp.Regexp {
	var sources []string
	for _, item := range n.list() {
		expression := readExpression(item)
		switch word := trim(item.value); {
		case expression == nil:
		case isPlainWord(word):
			sources = append(sources, "(?i:^"+regexp.QuoteMeta(word)+"$)")
		default:
			sources = append(sources, "(?:"+expression.String()+")")
		}
	}
	either, err := regexp.Compile(strings.Join(sources, "|"))
	n.check(err)
	return either
}

func isPlainWord(text string) bool {
	isSpecial := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	return text != "" && !strings.ContainsFunc(text, isSpecial) || jsonLiteral(text) != ""
}

// readExpression returns nil for one that it has reported.
func readExpression(n node) *regexp.Regexp {
	if n.word() == "" {
		return nil
	}
	// A space at either end counts, but not the line end that a YAML block adds.
	source := strings.TrimRight(n.value, "\r\n")
	expression, err := regexp.Compile(source)
	switch {
	case err != nil:
		n.fail("%s: %v (patterns use RE2 syntax)", n.name, err)
	case strings.Contains(source, "\b"):
		n.fail(`%s: in double quotes \b is a backspace; put the pattern in single quotes`, n.name)
	case expression.MatchString("") && expression.MatchString("\x00"):
		n.fail("%s: the pattern %q matches any text", n.name, source)
	default:
		return expression
	}
	return nil
}
