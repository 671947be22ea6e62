package config

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toolfault/toolfault/internal/config/edit"
)

const (
	curlyQuotes = "“”„‘’‚«»"
	longDashes  = "–—−"

	curlyAdvice = `curly quotes (“ ”) are not quotes here; type straight ones (")`
)

// ExplainSyntax finds the line and the likely cause of a YAML error.
func ExplainSyntax(text string, err error) (line int, message string) {
	line, reason := edit.LocateYAMLError(text, err, func(start string) error {
		_, err := decodeDocuments(start)
		return err
	})
	if strings.HasPrefix(reason, "exceeded max depth") {
		return line, tooDeep()
	}
	lines, at := strings.SplitAfter(text, "\n"), line-1
	// An odd character often breaks only the line after it.
	for i := at; i >= max(0, at-1); i-- {
		if cause := oddCharacter(lines[i]); cause != "" {
			return i + 1, cause
		}
	}
	return line, fmt.Sprintf("not valid YAML (%s); %s", reason, advice(lines[at], reason))
}

func oddCharacter(line string) string {
	line, _, _ = strings.Cut(line, "#")
	content := strings.TrimLeft(line, " \t-")
	if strings.Contains(line[:len(line)-len(content)], "\t") {
		return "the line is indented with a tab; YAML needs spaces"
	}
	if cause := explainLookalike(content); cause != "" {
		return cause
	}
	if strings.ContainsAny(line, curlyQuotes) {
		return curlyAdvice
	}
	return ""
}

func advice(line, reason string) string {
	switch {
	case strings.HasPrefix(trim(line), "```"):
		return "remove the Markdown code fence (```) around the file"
	case strings.Contains(reason, "control characters"):
		return "remove the invisible character from this line"
	case strings.Contains(reason, "escape") || strings.Contains(reason, "hexdecimal"):
		return "a backslash starts an escape inside double quotes, so put a Windows path or a regular expression in single quotes"
	case strings.Contains(reason, "anchor") || strings.Contains(reason, "alphabetic or numeric"):
		return `"*" starts an alias, so define its anchor first or put the value in quotes`
	case strings.Contains(reason, "cannot start any token"):
		return `put a value that starts with "@", "%" or "` + "`" + `" in quotes`
	case strings.Contains(reason, "end of stream"):
		return "a quote is never closed"
	case strings.Contains(line, "${") || strings.Contains(line, "{trial_dir}"):
		return "put a value that holds braces in quotes"
	case strings.Contains(reason, "expected ','"):
		return "look for a missing comma or closing bracket"
	default:
		return `check the indentation, put a space after each key's ":", and quote a value that holds ": "`
	}
}

// explainLookalike describes a character that a word processor or web page put in place of YAML's
// punctuation, so that this unquoted text would be misread. It returns "" if there is none.
func explainLookalike(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case strings.ContainsRune(curlyQuotes, first):
		return curlyAdvice
	case strings.ContainsRune(longDashes, first):
		return fmt.Sprintf(`a long dash (%c) stands where "-" or "--" belongs; retype it, or put the value in quotes`, first)
	case first == '-':
		first, _ = utf8.DecodeRuneInString(text[size:])
	}
	previous := ':'
	for _, r := range string(first) + text {
		if previous == ':' && r > unicode.MaxASCII && isBlank(r) {
			return fmt.Sprintf("a non-breaking space or invisible character (%U) stands where YAML needs a plain space; retype it", r)
		}
		previous = r
	}
	return ""
}

func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200b' || r == '\u2060' || r == '\ufeff'
}

func trim(s string) string { return strings.TrimFunc(s, isBlank) }
