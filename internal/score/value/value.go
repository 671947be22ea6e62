// Package value finds the identifiers, amounts, dates and names in a text, in a
// form that is the same however they are written, and tells whether one follows
// from others.
package value

import (
	"fmt"
	"math"
	"path"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/redact"
)

// A Kind is a sort of value.
type Kind int

// The kinds. A Word is any other word, and an Address is a URL or an e-mail address.
const (
	Word Kind = iota
	Number
	Date
	Time
	Code
	Address
)

// A Value is one token of a text, or the few that make a date or a time.
type Value struct {
	Text       string
	Start, End int
	Kind       Kind
	// Keys are its normal forms. An ambiguous one, such as 1.500 or 1/2/2027, has several.
	Keys []string
	// Amounts are a Number's readings, and slack holds how far each may have been rounded.
	Amounts, slack []float64
}

// Find returns the values of a text in order.
func Find(text string) (values []Value) {
	for at := 0; at < len(text); {
		end := tokenEnd(text, at)
		if end == at {
			_, size := utf8.DecodeRuneInString(text[at:])
			at += size
			continue
		}
		values = appendToken(values, text, at, end)
		at = end
	}
	return joinDates(text, joinGroups(text, values))
}

// joinGroups gives both numbers of "3 762,00" the text and the reading that they have as one.
func joinGroups(text string, values []Value) []Value {
	for i := 1; i < len(values); i++ {
		a, b := &values[i-1], &values[i]
		if a.Kind != Number || b.Kind != Number || !isDigits(a.Text) || len(a.Text) > 3 {
			continue
		}
		gap, group := text[a.End:max(a.End, b.Start)], strings.FieldsFunc(b.Text, func(r rune) bool { return r == ',' || r == '.' })
		if len(group[0]) != 3 || utf8.RuneCountInString(gap) != 1 || strings.TrimSpace(gap) != "" {
			continue
		}
		if whole, ok := readNumber(Value{Text: a.Text + b.Text}); ok {
			for _, v := range []*Value{a, b} {
				v.Text = text[a.Start:b.End]
				v.Keys, v.Amounts, v.slack = append(v.Keys, whole.Keys...), append(v.Amounts, whole.Amounts...), append(v.slack, whole.slack...)
			}
		}
	}
	return values
}

const redactedMark = "[REDACTED:"

// tokenEnd returns the end of the token that starts at start, or start if none does.
func tokenEnd(text string, start int) int {
	rest := text[start:]
	switch {
	case strings.HasPrefix(rest, redactedMark) && strings.Contains(rest[:min(len(rest), 80)], "]"):
		return start + strings.IndexByte(rest, ']') + 1
	case strings.HasPrefix(rest, "http://") || strings.HasPrefix(rest, "https://"):
		if end := strings.IndexFunc(rest, func(r rune) bool { return r <= ' ' || r >= utf8.RuneSelf || strings.ContainsRune("\"'<>()[]`|\\", r) }); end >= 0 {
			rest = rest[:end]
		}
		return start + len(strings.TrimRight(rest, ".,;:!?*"))
	}
	end := start
	for end < len(text) {
		r, size := utf8.DecodeRuneInString(text[end:])
		next, _ := utf8.DecodeRuneInString(text[end+size:])
		joins := end > start && isTokenRune(next) && (strings.ContainsRune("._-/@+", r) || (r == ',' || r == ':') && names.IsDigit(text[end-1]) && names.IsDigit(next))
		if !isTokenRune(r) && !joins {
			break
		}
		end += size
	}
	return end
}

// isTokenRune leaves out Chinese and Japanese, where nothing marks off a name.
func isTokenRune(r rune) bool { return names.IsDigit(r) || r < 0x2e80 && unicode.IsLetter(r) }

func appendToken(values []Value, text string, start, end int) []Value {
	token := text[start:end]
	v := Value{Text: token, Start: start, End: end, Keys: []string{strings.ToLower(token)}}
	switch {
	case strings.HasPrefix(token, redactedMark):
		v.Kind, v.Keys[0] = Code, redact.Key(token)
	case strings.Contains(token, "://") || strings.Contains(token, "@") && strings.Contains(token, "."):
		v.Kind, v.Keys[0] = Address, strings.TrimRight(v.Keys[0], "/")
	case !strings.ContainsAny(token, digits):
	case !names.IsDigit(token[0]):
		v.Kind = Code
	default:
		return appendFigures(values, text, v)
	}
	return append(values, v)
}

const digits = "0123456789"

func isDigits(text string) bool { return text != "" && strings.Trim(text, digits) == "" }

// appendFigures reads a token that starts with a digit.
func appendFigures(values []Value, text string, v Value) []Value {
	if date, rest, ok := readDate(v); ok {
		values = append(values, date)
		if clock, ok := readClock(Value{Text: rest, Start: v.End - len(rest), End: v.End}); ok {
			values = append(values, clock)
		}
		return values
	}
	if first, second, isRange := strings.Cut(v.Text, "-"); isRange && isRangeEnd(first) && isRangeEnd(second) {
		return appendToken(appendToken(values, text, v.Start, v.Start+len(first)), text, v.End-len(second), v.End)
	}
	if clock, ok := readClock(v); ok {
		return append(values, clock)
	}
	if number, ok := readNumber(v); ok {
		return append(values, number)
	}
	// A row of a CSV file is several values.
	if strings.Contains(v.Text, ",") {
		start := v.Start
		for cell := range strings.SplitSeq(v.Text, ",") {
			values, start = appendToken(values, text, start, start+len(cell)), start+len(cell)+1
		}
		return values
	}
	v.Kind = Code
	return append(values, v)
}

// isRangeEnd tells 1-50 and 9:00-10:30 from a phone number or an id.
func isRangeEnd(text string) bool {
	return text != "" && names.IsDigit(text[0]) && !strings.Contains(text, "-") && (len(text) <= 3 || strings.ContainsAny(text, ":,.") || strings.HasSuffix(text, "00"))
}

func readNumber(v Value) (_ Value, ok bool) {
	const longestUnit, longestNumber = 3, 24
	figure := v.Text
	if end := strings.IndexFunc(figure, func(r rune) bool { return !strings.ContainsRune(digits+".,", r) }); end >= 0 {
		figure = figure[:end]
	}
	unit := v.Text[len(figure):]
	// 45-minute and 256GB are amounts, and 1N99U6 and 12345AB are not.
	isUnit := !strings.ContainsAny(unit, digits) && (strings.HasPrefix(unit, "-") || strings.HasPrefix(unit, "/") || len(unit) <= longestUnit && (len(figure) <= 4 || !isDigits(figure)) || unit == strings.ToLower(unit) && len(figure) <= 4 ||
		names.Among(unit, "m km ms s g kg px"))
	if unit != "" && !isUnit || len(figure) > longestNumber {
		return v, false
	}
	v.Kind, v.Keys = Number, nil
	for _, plain := range readings(figure) {
		amount, _ := strconv.ParseFloat(plain, 64)
		_, decimals, _ := strings.Cut(plain, ".")
		scale := map[string]float64{"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9}[unit]
		slack := 0.5 * math.Pow(10, -float64(len(decimals)))
		if decimals != "" {
			plain = strings.TrimSuffix(strings.TrimRight(plain, "0"), ".")
		}
		if isDigits(plain) && len(plain) > 1 {
			plain = strings.TrimLeft(plain[:len(plain)-1], "0") + plain[len(plain)-1:]
		}
		v.Keys, v.Amounts, v.slack = append(v.Keys, plain), append(v.Amounts, amount), append(v.slack, slack)
		if scale > 0 {
			v.Amounts, v.slack = append(v.Amounts, amount*scale), append(v.slack, slack*scale)
		}
	}
	return v, v.Keys != nil
}

// readings returns a figure without its grouping, with a point or a comma as its decimal mark.
func readings(figure string) (plain []string) {
	for _, marks := range [][2]string{{".", ","}, {",", "."}} {
		whole, decimals, hasDecimals := strings.Cut(figure, marks[0])
		groups := strings.Split(whole, marks[1])
		valid := isDigits(groups[0]) && (len(groups) == 1 || len(groups[0]) <= 3 && groups[0] != "0") && (!hasDecimals || isDigits(decimals))
		for _, group := range groups[1:] {
			valid = valid && len(group) == 3 && isDigits(group)
		}
		if reading := strings.TrimSuffix(strings.Join(groups, "")+"."+decimals, "."); valid && (plain == nil || plain[0] != reading) {
			plain = append(plain, reading)
		}
	}
	return plain
}

// Digits counts the digits of a value.
func (v Value) Digits() int {
	return len(v.Text) - len(strings.Map(func(r rune) rune {
		if names.IsDigit(r) {
			return -1
		}
		return r
	}, v.Text))
}

// Shape is the same for identifiers that one system issues, such as QX7P2M and KD4T8R.
func (v Value) Shape() string {
	prefix := v.Text[:strings.LastIndexAny(v.Text, "-_")+1]
	rest := v.Text[len(prefix):]
	switch {
	case strings.ContainsAny(prefix, digits):
		return fmt.Sprint("joined ", len(v.Text), len(prefix))
	case isDigits(rest):
		return fmt.Sprint(prefix, "digits ", len(rest))
	case rest == strings.ToUpper(rest):
		return fmt.Sprint(prefix, "capitals ", len(rest))
	}
	return fmt.Sprint(prefix, "letters ", len(rest))
}

// IsPath reports whether a token is the path of a file, such as src/cart.js.
func IsPath(token string) bool {
	return strings.Contains(token, "/") && path.Ext(token) != "" && !strings.Contains(token, "://")
}
