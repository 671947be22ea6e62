package config

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// verbatim reads text without trimming it.
func (n node) verbatim() string {
	if !n.is(scalar, "text") {
		return ""
	}
	return n.value
}

func (n node) text() string { return trim(n.verbatim()) }

// word reads text that can't be blank.
func (n node) word() string {
	word := n.text()
	if word == "" && (n.shape == scalar || n.shape == absent) {
		n.fail("%s is empty", n.name)
	}
	return word
}

func (n node) words() []string {
	var words []string
	for _, item := range n.list() {
		if word := item.word(); word != "" {
			words = append(words, word)
		}
	}
	return words
}

// choice reads one of the valid names, and returns its proper spelling.
func (n node) choice(what string, valid []string) string {
	n.accepts(schema{Enum: valid})
	typed := n.word()
	name, known := canonical(typed, valid)
	if !known && typed != "" {
		n.fail("unknown %s %q%s", what, typed, names.DidYouMean(typed, valid))
	}
	return name
}

func (n node) boolean() *bool {
	n.accepts(schema{Type: types{"boolean"}})
	if !n.is(scalar, "true or false") {
		return nil
	}
	switch strings.ToLower(n.text()) {
	case "true", "yes", "y", "on", "1":
		return new(true)
	case "false", "no", "n", "off", "0":
		return new(false)
	}
	n.fail("%s must be true or false, not %q", n.name, n.value)
	return nil
}

// flag is boolean for a setting that is off unless it is given.
func (n node) flag() bool {
	on := n.boolean()
	return on != nil && *on
}

// integer reads decimal digits. Unlike YAML's own rules, 010 is ten and 1.9 is an error.
func (n node) integer() *int64 {
	n.accepts(schema{Type: types{"integer"}})
	if !n.is(scalar, "a whole number") {
		return nil
	}
	digits := n.text()
	// 2.0 is unambiguous, but 2.000 is two thousand in much of the world.
	if whole, zeros, _ := strings.Cut(digits, "."); zeros == "0" || zeros == "00" {
		digits = whole
	}
	i, err := strconv.ParseInt(strings.ReplaceAll(digits, "_", ""), 10, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		n.fail("%s is too large: %s does not fit in 64 bits", n.name, digits)
	case err != nil:
		n.fail("%s must be a whole number in plain digits, not %q", n.name, n.value)
	default:
		return &i
	}
	return nil
}

// count reads a whole number from 1 up.
func (n node) count() int {
	n.accepts(schema{Type: types{"integer"}, Minimum: new(1.0)})
	i := n.integer()
	switch {
	case i == nil:
	case *i < 1:
		n.fail("%s must be 1 or more, not %d", n.name, *i)
	default:
		return int(*i)
	}
	return 0
}

// fraction reads a number from 0 to 1, or a percentage.
func (n node) fraction() float64 {
	n.accepts(fractionSchema())
	if !n.is(scalar, "a number from 0 to 1") {
		return 0
	}
	digits, percent := strings.CutSuffix(n.text(), "%")
	digits = trim(digits)
	if strings.HasPrefix(digits, "0,") {
		digits = "0." + digits[2:]
	}
	number := digits
	if percent {
		number += "e-2" // dividing would round a second time
	}
	f, err := strconv.ParseFloat(number, 64)
	switch {
	case err == nil && f >= 0 && f <= 1:
		return f
	case err == nil && !percent && f > 1 && f <= 100:
		n.fail("%s must be from 0 to 1, not %s; for a percentage write %s%%", n.name, digits, digits)
	default:
		n.fail("%s must be a number from 0 to 1 or a percentage, such as 0.3 or 30%%, not %q", n.name, n.value)
	}
	return 0
}

// duration reads a time such as 30s, 1.5m or 500 ms. A bare number is seconds.
func (n node) duration() time.Duration {
	n.accepts(schema{Type: types{"number", "string"}, Minimum: new(0.0), Pattern: `^[0-9.]`})
	text := strings.ToLower(strings.ReplaceAll(n.word(), " ", ""))
	if text == "" {
		return 0
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(strings.NewReplacer("seconds", "s", "second", "s", "sec", "s", "minutes", "m", "minute", "m", "min", "m").Replace(text))
	if err != nil || d <= 0 {
		n.fail("%s must be a time above zero, such as 30s or 500ms, not %q", n.name, n.value)
	}
	return d
}

// json reads any value. Numbers keep their digits, and objects their order.
func (n node) json() json.RawMessage { return n.appendJSON(nil) }

// object is json for keys and values.
func (n node) object() []byte {
	n.accepts(schema{Type: types{"object"}})
	if !n.is(mapping, "keys and values") {
		return nil
	}
	return n.json()
}

func (n node) appendJSON(out []byte) []byte {
	switch n.shape {
	case list:
		out = append(out, '[')
		for i, item := range n.items {
			if i > 0 {
				out = append(out, ',')
			}
			out = item.appendJSON(out)
		}
		return append(out, ']')
	case mapping:
		out = append(out, '{')
		for i, e := range n.mapping() {
			if i > 0 {
				out = append(out, ',')
			}
			out = e.value.appendJSON(append(append(out, rawjson.Quote(e.key.value)...), ':'))
		}
		return append(out, '}')
	case scalar:
		if literal := jsonLiteral(n.value); n.bare && literal != "" {
			return append(out, literal...)
		}
		return append(out, rawjson.Quote(n.value)...)
	default:
		return append(out, "null"...)
	}
}

// jsonLiteral returns "" unless bare text is a boolean or a number. Codes that
// older YAML would change, such as NO, 007, +3412 and dates, stay text.
func jsonLiteral(text string) string {
	switch text {
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return strings.ToLower(text)
	}
	sign := ""
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		sign, text = "-", rest
	}
	if len(text) > 1 && text[0] == '.' {
		text = "0" + text
	}
	if text == "" || text[0] < '0' || text[0] > '9' || !json.Valid([]byte(text)) {
		return ""
	}
	return sign + text
}
