package reader

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toolfault/toolfault/internal/score/reader/prose"
	"github.com/toolfault/toolfault/internal/score/statement"
	"github.com/toolfault/toolfault/internal/score/value"
)

// exampleCues come before a value that only shows what one looks like.
var exampleCues = strings.Split("e.g|such as|for example|for instance|looks like|look like|something like|format|the form |ejemplo|exemplo|exemple|z.b|z. b|beispiel|例", "|") //nolint:misspell // French

// valuesOf returns the figures, identifiers and names of a clause, each with the words around it.
func (r *reading) valuesOf(c clause, sentence prose.Sentence) (values []statement.Value) {
	cells := strings.Split(c.text, " | ")
	isRow := len(cells) > 1
	if sentence.Header {
		r.header = cells
		return nil
	} else if !isRow {
		r.header = nil
	}
	isGerman := hasWord(c.text, "der das dem und ist nicht ein eine wurde") // where every noun has a capital
	for column, cell := range cells {
		lower := strings.ToLower(cell)
		for i, v := range value.Find(cell) {
			if v.Kind == value.Word && !isName(v, cell, i == 0 && !isRow) || v.Kind == value.Word && (sentence.Heading || isGerman) {
				continue
			}
			given := statement.Value{Text: v.Text, Label: labelOf(cell, v)}
			if isRow && column < len(r.header) {
				given.Label = r.header[column] + " " + given.Label
			}
			if sentence.Code || len(lower) == len(cell) && followsExampleCue(lower[:v.Start]) {
				given.Origin = statement.Example
			}
			values = append(values, given)
		}
	}
	return values
}

// isName reports whether a word has a capital that its place doesn't explain, or is a name as programs have them.
func isName(v value.Value, text string, opens bool) bool {
	first, _ := utf8.DecodeRuneInString(v.Text)
	const shortest = 3
	if len(v.Text) < shortest || strings.HasPrefix(text[v.End:], ":") {
		return false
	}
	return value.IsPath(v.Text) || strings.Contains(v.Text, "_") || unicode.IsUpper(first) && (!opens || v.Text == strings.ToUpper(v.Text) || v.End == len(text))
}

// labelOf returns the few words before a value, a mark for the value, and the word after it.
func labelOf(text string, v value.Value) string {
	const wordsBefore, reach = 4, 80
	before, after := strings.Fields(strings.ToValidUTF8(text[max(0, v.Start-reach):v.Start], "")), strings.Fields(strings.ToValidUTF8(text[v.End:min(len(text), v.End+reach)], ""))
	return strings.Join(before[max(0, len(before)-wordsBefore):], " ") + " … " + strings.Join(after[:min(len(after), 1)], "")
}

func followsExampleCue(before string) bool {
	const reach = 60
	before = before[max(0, len(before)-reach):]
	for _, cue := range exampleCues {
		if strings.Contains(before, cue) {
			return true
		}
	}
	return false
}
