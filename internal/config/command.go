package config

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// SplitCommand splits a command written as one string into its program and
// arguments. Quotes group words as in a shell, but no shell runs, so its
// operators are an error. A backslash escapes a space, a quote or an operator,
// except in a Windows path. ${...} stays whole and is not expanded.
func SplitCommand(s string) ([]string, error) {
	words, err := splitWords(s)
	if err != nil {
		return nil, err
	}
	if len(words) == 0 || words[0] == "" {
		return nil, errors.New("the command is empty")
	}
	if name, _, assigns := strings.Cut(words[0], "="); assigns && isVariable(name) {
		return nil, fmt.Errorf("the command starts by setting %s, which needs a shell; set it under env instead", name)
	}
	return words, nil
}

const shellOperators = "|&;<>`"

func splitWords(s string) ([]string, error) {
	var words []string
	for s = trim(s); s != ""; s = strings.TrimLeftFunc(s, isBlank) {
		if rest, continued := strings.CutPrefix(s, "\\\n"); continued {
			s = rest
			continue
		}
		word, rest, err := cutWord(s)
		if err != nil {
			return nil, err
		}
		words, s = append(words, word), rest
	}
	return words, nil
}

func cutWord(s string) (word, rest string, err error) {
	var w strings.Builder
	var quote rune
	windowsPath := false
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == quote && quote != 0:
			quote = 0
		case r == '\\' && quote != '\'':
			windowsPath = windowsPath || startsWindowsPath(w.String(), s)
			escapable := `"`
			if quote == 0 {
				escapable = " \"'" + shellOperators
			}
			if !windowsPath && len(s) > 1 && strings.Contains(escapable, s[1:2]) {
				s = s[1:]
			} else if quote == 0 {
				windowsPath = true
			}
			w.WriteByte(s[0])
		case quote != 0:
			w.WriteString(s[:size])
		case isBlank(r):
			return w.String(), s, nil
		case r == '"' || r == '\'':
			quote = r
		case strings.HasPrefix(s, "${"):
			size = closingBrace(s) + 1
			if size == 0 {
				return "", "", errors.New(`the command has a "${" with no closing "}"`)
			}
			w.WriteString(s[:size])
		case strings.ContainsRune(shellOperators, r) || strings.HasPrefix(s, "$("):
			operator := s[:len(s)-len(strings.TrimLeft(s, shellOperators+"$("))]
			return "", "", fmt.Errorf(`the command holds the shell operator %q, but no shell runs it; put the argument in quotes, or use sh -c "..."`, operator)
		case strings.ContainsRune("“”„", r) || w.Len() == 0 && strings.ContainsRune(curlyQuotes, r):
			return "", "", errors.New(curlyAdvice)
		case w.Len() == 0 && strings.ContainsRune(longDashes, r):
			return "", "", errors.New(explainLookalike(s))
		default:
			w.WriteString(s[:size])
		}
		s = s[size:]
	}
	if quote != 0 {
		return "", "", fmt.Errorf("the command has a %c quote that is never closed", quote)
	}
	return w.String(), "", nil
}

// startsWindowsPath reports whether a backslash belongs to a Windows path, given the word before it
// and the text that starts with it.
func startsWindowsPath(before, from string) bool {
	if strings.HasSuffix(before, ":") {
		return len(before) == 2 || len(before) > 2 && before[len(before)-3] == '='
	}
	return before == "." || before == ".." || before == "" && strings.HasPrefix(from, `\\`)
}
