package intent

import (
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/sqltext"
)

// value returns an expression as text, without casts, and "" for a clock's reading or a made-up id.
func sqlValue(tokens sqltext.Tokens) string {
	if tokens.Has("now current_timestamp current_date getdate sysdate gen_random_uuid uuid_generate_v4 uuid newid") ||
		len(tokens) > 2 && tokens[2].Text == "now" || len(tokens) == 1 && tokens[0].Is("null default") {
		return ""
	}
	tokens, _ = tokens.Cut(":")
	if len(tokens) == 2 && tokens[1].Literal { // DATE '2026-03-03', N'text'
		tokens = tokens[1:]
	}
	var text strings.Builder
	for _, t := range tokens {
		text.WriteString(t.Text)
	}
	return text.String()
}

// readSQL also reads GraphQL, and Cypher as far as telling reads from writes.
func readSQL(sql string) (in inside, isSQL bool) { return readStatements(sqltext.Tokenize(sql)) }

func readStatements(tokens sqltext.Tokens) (in inside, isSQL bool) {
	statements := tokens.Split(";")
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

func sqlWrites(statement sqltext.Tokens) (_ Answer, known bool) {
	first := statement[0]
	switch {
	case first.Is("begin commit rollback start end use savepoint release show describe desc { query"):
		return No, true
	case first.Is("explain") && !statement.Has("analyze analyse"):
		return No, true
	case first.Is("pragma"):
		return min(Maybe, yesIf(statement.Has("="))), true
	case first.Is("select with values table explain match ("):
		return yesIf(queryWrites(statement)), true
	case first.Is("insert replace merge") && statement.Has("into ("), first.Is("update") && statement.Has("set"),
		first.Is("delete") && statement.Has("from"), first.Is("truncate grant revoke mutation"),
		first.Is("create alter drop") && statement.Has("table index view schema database trigger function sequence type user role extension ("):
		return Yes, true
	case first.Is("call exec execute do copy") && len(statement) > 1:
		return max(Maybe, writesByName(statement[1:].Name(), Maybe)), statement.Has("( @ from to") || statement[1].Literal
	case first.Is("set vacuum analyze reindex refresh"):
		return Maybe, len(statement) == 1 || statement.Has("= to view")
	}
	return Maybe, false
}

// queryWrites finds the ways for a query to write: SELECT INTO, a write inside
// WITH, and a function whose name says so.
func queryWrites(query sqltext.Tokens) bool {
	for i, t := range query {
		isCall := i+1 < len(query) && query[i+1].Is("(")
		switch {
		case t.Literal || i > 0 && query[i-1].Is(". as for key"):
		case t.Is("into delete merge create set nextval setval"), t.Is("insert update") && !isCall:
			return true
		case isCall && strings.Contains(t.Text, "_") && !strings.HasPrefix(t.Text, "generate_"):
			if words := names.LetterWords(t.Text); mayWrite(firstOf(words)) || hasAny(words, "terminate notify") {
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
