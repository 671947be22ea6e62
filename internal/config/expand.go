package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// expand replaces ${VAR} and ${VAR:-default}, and turns $${ into ${. A
// variable's value is not expanded again.
func expand(s string, lookupEnv func(string) (string, bool)) (string, []error) {
	var out strings.Builder
	var problems []error
	for {
		start := strings.Index(s, "${")
		if start < 0 {
			return out.String() + s, problems
		}
		if strings.HasSuffix(s[:start], "$") {
			out.WriteString(s[:start] + "{")
			s = s[start+2:]
			continue
		}
		out.WriteString(s[:start])
		s = s[start:]
		end := closingBrace(s)
		if end < 0 {
			return "", append(problems, errors.New(`"${" has no closing "}"; for the characters themselves write "$${"`))
		}
		name, fallback, hasFallback := strings.Cut(s[2:end], ":-")
		s = s[end+1:]
		name = trim(name)
		if !isVariable(name) {
			problems = append(problems, errors.New(`a variable is written ${NAME} or ${NAME:-default}; for a literal "${" write "$${"`))
			continue
		}
		value, set := lookupEnv(name)
		if value == "" && hasFallback {
			var nested []error
			value, nested = expand(fallback, lookupEnv)
			problems = append(problems, nested...)
		} else if !set {
			problems = append(problems, fmt.Errorf("the environment variable %s is not set; set it, or give a default with ${%s:-default}", name, name))
		}
		out.WriteString(value)
	}
}

// closingBrace returns the index of the brace that closes the first one in s,
// or -1. The bound on nesting also bounds expand's recursion.
func closingBrace(s string) int {
	const maxDepth = 16
	depth := 0
	for i := 0; i < len(s) && depth <= maxDepth; i++ {
		switch s[i] {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

func isVariable(name string) bool { return name != "" && LeadingVariable(name) == name }

// LeadingVariable returns the longest prefix of text that is a valid environment variable name.
func LeadingVariable(text string) string {
	for i, r := range text {
		if r != '_' && !names.IsLetter(r) && (i == 0 || !names.IsDigit(r)) {
			return text[:i]
		}
	}
	return text
}
