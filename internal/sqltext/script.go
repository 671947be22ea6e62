package sqltext

import (
	"fmt"
	"iter"
	"regexp"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// Statements yields those of a script, as a person or a dump program writes it. It passes over the
// client's own commands and the rows of COPY. A name in square brackets is a quoted name, and an array's
// brackets come as round ones. An error is the last thing yielded.
func Statements(sql string) iter.Seq2[Tokens, error] {
	return func(yield func(Tokens, error) bool) {
		isMySQL := regexp.MustCompile("(?im)^/\\*!\\d|^\\s*create table[^(\\n]*`|\\)\\s*engine\\s*=").MatchString(sql)
		s := script{text: sql, isMySQL: isMySQL, delimiter: ";"}
		for s.at < len(sql) {
			statement, err := s.statement()
			if (err != nil || len(statement) > 0) && !yield(statement, err) || err != nil {
				return
			}
		}
	}
}

// noBreakSpace comes with SQL that was copied from a web page.
const noBreakSpace = "\u00a0"

type script struct {
	text, delimiter string
	at              int
	isMySQL         bool
}

func (s *script) statement() (tokens Tokens, _ error) {
	var open []int // where the open brackets are
	for s.at < len(s.text) && !s.skipEnd() {
		start := s.at
		token, closed := s.next(tokens)
		switch {
		case !closed:
			return nil, s.errorAt(start, "a quote or a comment is never closed")
		case token == Token{}:
			continue
		case len(open) == 0 && len(tokens) > 0 && token.Is("create") && s.startsLine(start):
			s.at = start // the semicolon was left out
			return tokens, nil
		case token.Is("( ["):
			token.Text, open = "(", append(open, start)
		case token.Is(") ]") && len(open) > 0:
			token.Text, open = ")", open[:len(open)-1]
		}
		tokens = append(tokens, token)
	}
	if len(open) > 0 {
		return nil, s.errorAt(open[0], "a bracket is never closed")
	}
	if len(tokens) > 0 && tokens[0].Is("copy") && tokens.Has("stdin") {
		s.at, _ = indexAfter(s.text, "\n\\.", s.at)
	}
	return tokens, nil
}

// skipEnd passes the end of a statement, if one comes next.
func (s *script) skipEnd() bool {
	rest := s.text[s.at:]
	if strings.HasPrefix(rest, s.delimiter) {
		s.at += len(s.delimiter)
		return true
	}
	if s.at > 0 && s.text[s.at-1] != '\n' {
		return false
	}
	line, _, _ := strings.Cut(rest, "\n")
	switch word, argument, _ := strings.Cut(strings.TrimSpace(line), " "); {
	case strings.EqualFold(word, "delimiter") && argument != "" && !strings.ContainsFunc(argument, names.IsAlphanumeric):
		s.delimiter = strings.TrimSpace(argument)
	case argument == "" && (strings.EqualFold(word, "go") || word == "/"), strings.HasPrefix(word, `\`):
	default:
		return false
	}
	s.at += len(line)
	return true
}

func (s *script) next(before Tokens) (token Token, closed bool) {
	rest, size := s.text[s.at:], 0
	var last Token
	if len(before) > 0 {
		last = before[len(before)-1]
	}
	switch name := bracketedName(rest); {
	case rest[0] == '#' && (s.isMySQL || len(before) == 0):
		size, _ = indexAfter(rest, "\n", 0)
		closed = true
	case strings.HasPrefix(rest, noBreakSpace):
		size, closed = len(noBreakSpace), true
	case name != "" && !last.Is("array"):
		token, size, closed = Token{Text: name, Literal: true, QuotedName: true}, len(name)+len("[]"), true
	default:
		token, size, closed = next(rest, s.isMySQL || last.Is("e"))
		// Either may look like part of a word, as the delimiter $$ does.
		for _, end := range []string{s.delimiter, noBreakSpace} {
			if word, _, found := strings.Cut(token.AsWritten, end); found {
				token.Text, token.AsWritten, size = strings.ToLower(word), word, len(word)
			}
		}
	}
	s.at += size
	return token, closed
}

// bracketedName returns the name in [Order Date], and "" for the brackets of text[] and int[3].
func bracketedName(text string) string {
	const maxLength = 256
	if text[0] != '[' {
		return ""
	}
	name, _, found := strings.Cut(text[1:min(len(text), maxLength)], "]")
	if !found || name == "" || names.IsDigit(name[0]) || strings.ContainsAny(name, "'\n") {
		return ""
	}
	return name
}

func (s *script) startsLine(at int) bool {
	before := strings.TrimRight(s.text[:at], " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

func (s *script) errorAt(at int, problem string) error {
	return fmt.Errorf("line %d: %s; is the file cut short?", 1+strings.Count(s.text[:at], "\n"), problem)
}
