package intent

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// SQL is read by its tokens. A parser knows one dialect, and a tool may speak any.
type sqlToken struct {
	// text is a keyword or name in lower case, a sign, or a literal's content.
	text string
	// asWritten is a keyword, name or number in its own case, or "".
	asWritten string
	literal   bool
	// quotedName is set for a literal in the quotes that names take.
	quotedName bool
}

func (t sqlToken) names(column string) bool {
	return (!t.literal || t.quotedName) && strings.EqualFold(t.text, column)
}

func (t sqlToken) is(words string) bool { return !t.literal && names.Among(t.text, words) }

type sqlTokens []sqlToken

func tokenizeSQL(sql string) (tokens sqlTokens) {
	for sql != "" {
		size := 1
		switch c := sql[0]; {
		case c <= ' ':
		case strings.HasPrefix(sql, "--"):
			size = indexAfter(sql, "\n", 0)
		case strings.HasPrefix(sql, "/*"):
			size = indexAfter(sql, "*/", len("/*"))
		case strings.HasPrefix(sql, "$$"):
			size = indexAfter(sql, "$$", len("$$"))
			tokens = append(tokens, sqlToken{text: strings.Trim(sql[:size], "$"), literal: true})
		case c == '\'' || c == '"' || c == '`':
			quote := sql[:1]
			for size = indexAfter(sql, quote, 1); strings.HasPrefix(sql[size:], quote); {
				size = indexAfter(sql, quote, size+1)
			}
			text := strings.ReplaceAll(strings.TrimSuffix(sql[1:size], quote), quote+quote, quote)
			tokens = append(tokens, sqlToken{text: text, literal: true, quotedName: c != '\''})
		case isSQLWordByte(c):
			for size < len(sql) && (isSQLWordByte(sql[size]) || sql[size] == '.' && names.IsDigit(c)) {
				size++
			}
			tokens = append(tokens, sqlToken{text: strings.ToLower(sql[:size]), asWritten: sql[:size]})
		default:
			tokens = append(tokens, sqlToken{text: sql[:1]})
		}
		sql = sql[size:]
	}
	return tokens
}

func isSQLWordByte(c byte) bool { return names.IsAlphanumeric(c) || c == '_' || c == '$' || c >= 0x80 }

// indexAfter returns the index after the first end that comes at or after from, or the text's length.
func indexAfter(text, end string, from int) int {
	if at := strings.Index(text[from:], end); at >= 0 {
		return from + at + len(end)
	}
	return len(text)
}

// find returns the index of the first of some words outside brackets, or the number of tokens.
func (tokens sqlTokens) find(words string) int {
	depth := 0
	for i, t := range tokens {
		if t.is(")") {
			depth--
		}
		if depth <= 0 && t.is(words) {
			return i
		}
		if t.is("(") {
			depth++
		}
	}
	return len(tokens)
}

// cut splits around the first of some words outside brackets.
func (tokens sqlTokens) cut(words string) (before, after sqlTokens) {
	at := tokens.find(words)
	return tokens[:at], tokens[min(at+1, len(tokens)):]
}

func (tokens sqlTokens) split(words string) (parts []sqlTokens) {
	for len(tokens) > 0 {
		var part sqlTokens
		if part, tokens = tokens.cut(words); len(part) > 0 {
			parts = append(parts, part)
		}
	}
	return parts
}

// list returns the items inside the first pair of brackets.
func (tokens sqlTokens) list() []sqlTokens {
	open := tokens.find("(")
	if open == len(tokens) {
		return nil
	}
	return tokens[open+1 : open+tokens[open:].find(")")].split(",")
}

func (tokens sqlTokens) has(words string) bool {
	return slices.ContainsFunc(tokens, func(t sqlToken) bool { return t.is(words) })
}

// name returns the last part of a name such as public."Orders".
func (tokens sqlTokens) name() string {
	last := ""
	for i, t := range tokens {
		if i > 0 && !t.is(". [ ]") && !tokens[i-1].is(". [") {
			break
		}
		if !t.is(". [ ]") {
			last = strings.ToLower(t.text)
		}
	}
	return last
}

// value returns an expression as text, without casts, and "" for a clock's reading or a made-up id.
func (tokens sqlTokens) value() string {
	if tokens.has("now current_timestamp current_date getdate sysdate gen_random_uuid uuid_generate_v4 uuid newid") ||
		len(tokens) > 2 && tokens[2].text == "now" || len(tokens) == 1 && tokens[0].is("null default") {
		return ""
	}
	tokens, _ = tokens.cut(":")
	if len(tokens) == 2 && tokens[1].literal { // DATE '2026-03-03', N'text'
		tokens = tokens[1:]
	}
	var text strings.Builder
	for _, t := range tokens {
		text.WriteString(t.text)
	}
	return text.String()
}

// readSQL also reads GraphQL, and Cypher as far as telling reads from writes.
func readSQL(sql string) (in inside, isSQL bool) { return readStatements(tokenizeSQL(sql)) }

func readStatements(tokens sqlTokens) (in inside, isSQL bool) {
	statements := tokens.split(";")
	for _, statement := range statements {
		writes, known := sqlWrites(statement)
		if !known && !isSQL {
			return inside{}, false
		}
		in.writes, isSQL = max(in.writes, writes), true
		if writes != No {
			in.changes = append(in.changes, sqlChanges(statement, writes)...)
		}
	}
	return in, isSQL
}

func sqlWrites(statement sqlTokens) (_ Answer, known bool) {
	first := statement[0]
	switch {
	case first.is("begin commit rollback start end use savepoint release show describe desc { query"):
		return No, true
	case first.is("explain") && !statement.has("analyze analyse"):
		return No, true
	case first.is("pragma"):
		return min(Maybe, yesIf(statement.has("="))), true
	case first.is("select with values table explain match ("):
		return yesIf(queryWrites(statement)), true
	case first.is("insert replace merge") && statement.has("into ("), first.is("update") && statement.has("set"),
		first.is("delete") && statement.has("from"), first.is("truncate grant revoke mutation"),
		first.is("create alter drop") && statement.has("table index view schema database trigger function sequence type user role extension ("):
		return Yes, true
	case first.is("call exec execute do copy") && len(statement) > 1:
		return max(Maybe, writesByName(statement[1:].name(), Maybe)), statement.has("( @ from to") || statement[1].literal
	case first.is("set vacuum analyze reindex refresh"):
		return Maybe, len(statement) == 1 || statement.has("= to view")
	}
	return Maybe, false
}

// queryWrites finds the ways for a query to write: SELECT INTO, a write inside
// WITH, and a function whose name says so.
func queryWrites(query sqlTokens) bool {
	for i, t := range query {
		isCall := i+1 < len(query) && query[i+1].is("(")
		switch {
		case t.literal || i > 0 && query[i-1].is(". as for key"):
		case t.is("into delete merge create set nextval setval"), t.is("insert update") && !isCall:
			return true
		case isCall && strings.Contains(t.text, "_") && !strings.HasPrefix(t.text, "generate_"):
			if words := names.LetterWords(t.text); mayWrite(firstOf(words)) || hasAny(words, "terminate notify") {
				return true
			}
		}
	}
	return false
}

func firstOf(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[0]
}
