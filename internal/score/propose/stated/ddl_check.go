package stated

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/sqltext"
)

func isText(t sqltext.Token) bool { return t.Literal && !t.QuotedName }

// simplified leaves out what dump programs add to an expression: casts, and the marks before a text,
// as in _utf8mb4'a' and N'a'.
func simplified(tokens sqltext.Tokens) (plain sqltext.Tokens) {
	for len(tokens) > 0 {
		t, rest := tokens[0], tokens[1:]
		switch {
		case len(rest) > 0 && isText(rest[0]) && (t.Is("n e") || strings.HasPrefix(t.AsWritten, "_")):
		case len(rest) > 1 && t.Is(":") && rest[0].Is(":"):
			var typeName string
			typeName, rest = cutName(rest[1:])
			rest = without(rest, "varying precision with without time zone")
			for len(rest) > 0 && rest[0].Is("(") {
				_, rest = rest.Cut(")")
			}
			// PostgreSQL writes a negative number as '-5'::integer.
			if last := len(plain) - 1; last >= 0 && isText(plain[last]) && names.Among(typeName, "integer int bigint smallint numeric decimal real double") {
				plain[last].Literal = false
			}
		default:
			plain = append(plain, t)
		}
		tokens = rest
	}
	return plain
}

// unwrapped takes off the brackets around a whole expression.
func unwrapped(tokens sqltext.Tokens) sqltext.Tokens {
	for len(tokens) > 1 && tokens[0].Is("(") && tokens.Find(")") == len(tokens)-1 {
		tokens = tokens[1 : len(tokens)-1]
	}
	return tokens
}

// readCondition returns what a CHECK says of single columns, and whether that is all it says.
func readCondition(condition sqltext.Tokens) (fields []Field, whole bool) {
	const maxTokens = 5000 // brackets are searched once for each level
	if len(condition) > maxTokens {
		return nil, false
	}
	condition = unwrapped(condition)
	if condition.Find("case xor |") < len(condition) {
		return nil, false // what stands between two ANDs need not hold
	}
	if alternatives := alternativesOf(condition); len(alternatives) > 1 {
		return readAlternatives(alternatives)
	}
	terms := condition.Split("and")
	for i := 0; i+1 < len(terms); i++ {
		if subject, lower := terms[i].Cut("between"); len(lower) > 0 {
			terms[i] = slices.Concat(subject, sqltext.Tokenize(">="), lower)
			terms[i+1] = slices.Concat(subject, sqltext.Tokenize("<="), terms[i+1])
		}
	}
	if len(terms) == 1 {
		return readTerm(terms[0])
	}
	whole = true
	for _, term := range terms {
		more, understood := readCondition(term)
		fields, whole = append(fields, more...), whole && understood
	}
	return fields, whole
}

func alternativesOf(condition sqltext.Tokens) (alternatives []sqltext.Tokens) {
	parts := unwrapped(condition).Split("or")
	if len(parts) < 2 {
		return parts
	}
	for _, part := range parts {
		alternatives = append(alternatives, alternativesOf(part)...)
	}
	return alternatives
}

// readAlternatives reads "x IS NULL OR ..." and "x = 1 OR x = 2", where all is about one column.
func readAlternatives(alternatives []sqltext.Tokens) (fields []Field, whole bool) {
	var columns []string
	conditions := 0
	for _, alternative := range alternatives {
		if column := nullTest(alternative, "null"); column != "" {
			columns = append(columns, column)
			continue
		}
		more, understood := readCondition(alternative)
		if !understood || len(more) == 0 {
			return nil, false
		}
		for _, f := range more {
			columns = append(columns, f.Path[0])
		}
		fields, conditions = append(fields, more...), conditions+1
	}
	if len(slices.Compact(columns)) > 1 {
		return nil, false
	} else if conditions <= 1 {
		return fields, true
	}
	union := Field{Path: fields[0].Path}
	for _, f := range fields {
		if f.Choices == nil {
			return nil, false
		}
		union.Choices = append(union.Choices, f.Choices...)
	}
	return []Field{union}, true
}

// nullTest returns the column of "x IS NULL" or "x IS NOT NULL", whichever ending is asked for, or "".
func nullTest(term sqltext.Tokens, ending string) string {
	subject, rest := unwrapped(term).Cut("is")
	if column, of := measured(subject); of == Value && strings.EqualFold(written(rest), ending) {
		return column
	}
	return ""
}

func readTerm(term sqltext.Tokens) (_ []Field, understood bool) {
	if nullTest(term, "not null") != "" {
		return nil, true
	}
	left, _ := term.Cut("< > = ! in")
	right := without(term[len(left):], "< > = ! in")
	operator := written(term[len(left) : len(term)-len(right)])
	column, of := measured(left)
	if column == "" {
		operator = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "="}[operator]
		column, of = measured(right)
		right = left
	}
	f := Field{Path: []string{column}}
	bound, isConstant := constant(right)
	switch isEquality := operator == "=" || operator == "=="; {
	case column == "":
	case bound.IsNumber && names.Among(operator, "< <= > >="):
		f.Limits = withLimit(nil, Limit{of, operator, bound.Text})
		return []Field{f}, true
	case of != Value && bound.IsNumber && isEquality:
		f.Limits = []Limit{{of, ">=", bound.Text}, {of, "<=", bound.Text}}
	case of != Value:
	case isConstant && bound == Choice{} && names.Among(operator, "<> !="):
		f.Limits = []Limit{{Length, ">=", "1"}}
	case isConstant && isEquality:
		f.Choices = []Choice{bound}
	case strings.EqualFold(operator, "in") && len(unwrapped(right)) < len(right):
		f.Choices = choicesIn(right.List())
	case isEquality && len(right) > 0 && right[0].Is("any"):
		if array := unwrapped(right[1:]); len(array) > 0 && array[0].Is("array") {
			f.Choices = choicesIn(array.List())
		}
	}
	if !f.IsConstrained() {
		return nil, false
	}
	return []Field{f}, true
}

// measured returns the column that an expression is, or is the length of. It is "" for any other.
func measured(expression sqltext.Tokens) (column string, of Measure) {
	expression = unwrapped(expression)
	if len(expression) > 1 && expression[1].Is("(") {
		if expression[0].Is("length char_length character_length len") {
			expression, of = unwrapped(expression[1:]), Length
		} else if expression[0].Is("cardinality") {
			expression, of = unwrapped(expression[1:]), Items
		}
	}
	column, rest := cutName(expression)
	if _, isConstant := constant(expression); isConstant || len(rest) > 0 || column == "" {
		return "", of
	}
	return column, of
}

func constant(expression sqltext.Tokens) (_ Choice, isConstant bool) {
	expression = unwrapped(expression)
	if len(expression) == 1 && isText(expression[0]) {
		return Choice{Text: expression[0].Text}, true
	}
	var text strings.Builder
	for _, t := range expression {
		if t.Literal {
			return Choice{}, false
		} else if !t.Is("( )") { // MySQL writes -(5)
			text.WriteString(t.Text)
		}
	}
	n, isNumber := number(text.String())
	return Choice{n, isNumber}, isNumber
}

// choicesIn returns nil unless all the items are constants. SQLite and MySQL take "a" for a text too.
func choicesIn(items []sqltext.Tokens) (choices []Choice) {
	for _, item := range items {
		item = unwrapped(simplified(item))
		choice, isConstant := constant(item)
		switch {
		case isConstant:
			choices = append(choices, choice)
		case len(item) == 1 && item[0].Literal:
			choices = append(choices, Choice{Text: item[0].Text})
		case len(item) != 1 || !item[0].Is("null"):
			return nil
		}
	}
	return choices
}
