package sqltext

import (
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// Tokenize leaves out spaces and comments. A quote that is never closed takes the rest of the text.
func Tokenize(sql string) (tokens Tokens) {
	for sql != "" {
		token, size, _ := next(sql, false)
		if token != (Token{}) {
			tokens = append(tokens, token)
		}
		sql = sql[size:]
	}
	return tokens
}

// next reads the first token, which is zero for a space or a comment. With backslashes, those escape
// a character inside single quotes.
func next(sql string, backslashes bool) (_ Token, size int, closed bool) {
	switch c := sql[0]; {
	case c <= ' ':
		return Token{}, 1, true
	case strings.HasPrefix(sql, "--"):
		size, _ = indexAfter(sql, "\n", 0)
		return Token{}, size, true
	case strings.HasPrefix(sql, "/*"):
		size, closed = indexAfter(sql, "*/", len("/*"))
		return Token{}, size, closed
	case c == '\'' || c == '"' || c == '`':
		return quoted(sql, backslashes && c == '\'')
	case !isWordByte(c):
		return Token{Text: sql[:1]}, 1, true
	}
	if tag := dollarTag(sql); tag != "" {
		size, closed = indexAfter(sql, tag, len(tag))
		return Token{Text: strings.TrimSuffix(sql[len(tag):size], tag), Literal: true}, size, closed
	}
	for size < len(sql) && (isWordByte(sql[size]) || sql[size] == '.' && names.IsDigit(sql[0])) {
		size++
	}
	return Token{Text: strings.ToLower(sql[:size]), AsWritten: sql[:size]}, size, true
}

func quoted(sql string, backslashes bool) (_ Token, size int, closed bool) {
	var text strings.Builder
	quote := sql[0]
	for size = 1; size < len(sql) && !closed; size++ {
		c, hasNext := sql[size], size+1 < len(sql)
		switch {
		case hasNext && (c == quote && sql[size+1] == quote || c == '\\' && backslashes):
			size++
			text.WriteByte(sql[size])
		case c == quote:
			closed = true
		default:
			text.WriteByte(c)
		}
	}
	return Token{Text: text.String(), Literal: true, QuotedName: quote != '\''}, size, closed
}

// dollarTag returns the $$ or $body$ that opens a PostgreSQL string, or "".
func dollarTag(sql string) string {
	if sql[0] != '$' {
		return ""
	}
	for i := 1; i < len(sql) && isWordByte(sql[i]) && !names.IsDigit(sql[1]); i++ {
		if sql[i] == '$' {
			return sql[:i+1]
		}
	}
	return ""
}

func isWordByte(c byte) bool { return names.IsAlphanumeric(c) || c == '_' || c == '$' || c >= 0x80 }

// indexAfter returns the index after the first end that comes at or after from, or the text's length.
func indexAfter(text, end string, from int) (_ int, found bool) {
	if at := strings.Index(text[from:], end); at >= 0 {
		return from + at + len(end), true
	}
	return len(text), false
}
