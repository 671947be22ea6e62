package faults

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// storableJunk returns a different value of the same type as old that satisfies the schema rules, so
// that a server will accept and store it. It returns nil if there is none.
func storableJunk(rng *rand.Rand, old []byte, rules [][]byte) []byte {
	var choices [][]byte
	for _, rule := range rules {
		choices = append(choices, payload.Elements(rawjson.Field(rule, "enum"))...)
		if only := rawjson.Field(rule, "const"); only != nil {
			choices = append(choices, only)
		}
	}
	unchanged := func(value []byte) bool { return payload.Equal(value, old) }
	if choices != nil {
		choices = slices.DeleteFunc(choices, func(c []byte) bool { return unchanged(c) || string(c) == "null" })
		if len(choices) == 0 {
			return nil
		}
		return choices[rng.IntN(len(choices))]
	}
	switch old[0] {
	case 'n':
		return nil
	case 't', 'f':
		return strconv.AppendBool(nil, old[0] == 'f')
	}
	const maxAttempts = 64
	for range maxAttempts {
		var junk []byte
		if old[0] == '"' {
			junk = rawjson.Quote(garbledText(rng, rawjson.Text(old)))
		} else {
			junk = garbledNumber(rng, old)
		}
		if !unchanged(junk) && withinBounds(junk, rules) {
			return junk
		}
	}
	return nil
}

// garbledText keeps the length, the punctuation and the classes of characters,
// which is what most patterns and formats look at.
func garbledText(rng *rand.Rand, text string) string {
	day := text[:min(len(text), len(time.DateOnly))]
	if date, err := time.Parse(time.DateOnly, day); err == nil {
		return date.AddDate(0, 0, 1+rng.IntN(365)).Format(time.DateOnly) + text[len(day):]
	}
	const (
		allLetters, hexLetters       = 26, 6
		minHexLength                 = 8
		maxSchemeLength              = 9
		uuidLength                   = 36
		uuidVersionAt, uuidVariantAt = 14, 19
	)
	letters, start := allLetters, 0
	if strings.Trim(text, "0123456789abcdefABCDEF-") == "" && len(text) >= minHexLength {
		letters = hexLetters
	}
	if scheme, _, found := strings.Cut(text, "://"); found && len(scheme) <= maxSchemeLength {
		start = len(scheme)
	}
	isUUID := letters == hexLetters && len(text) == uuidLength
	garbled := []rune(text)
	for i, r := range garbled {
		switch {
		case i < start, isUUID && (i == uuidVersionAt || i == uuidVariantAt): // kept as it is
		case unicode.IsDigit(r):
			garbled[i] = '0' + rng.Int32N(10)
		case unicode.IsUpper(r):
			garbled[i] = 'A' + rune(rng.IntN(letters))
		case unicode.IsLetter(r):
			garbled[i] = 'a' + rune(rng.IntN(letters))
		}
	}
	return string(garbled)
}

// garbledNumber changes a number's digits. It keeps the sign and the magnitude, and an integer stays
// an integer.
func garbledNumber(rng *rand.Rand, number []byte) []byte {
	garbled := slices.Clone(number)
	for i, c := range garbled {
		fraction := c == '.' && strings.Trim(string(number[i+1:]), "0") != ""
		leading := i == 0 || number[i-1] == '-'
		zeroBeforePoint := leading && c == '0' && i+1 < len(number) && number[len(number)-1] != '0'
		switch {
		case c == 'e', c == 'E', c == '.' && !fraction:
			return garbled
		case c == '-', c == '.', zeroBeforePoint: // kept as it is
		case leading:
			garbled[i] = byte('1' + rng.IntN(9))
		default:
			garbled[i] = byte('0' + rng.IntN(10))
		}
	}
	return garbled
}

func withinBounds(value []byte, rules [][]byte) bool {
	number, err := strconv.ParseFloat(string(value), 64)
	return err != nil || !slices.ContainsFunc(rules, func(rule []byte) bool {
		breaks := func(keyword string, beyond func(bound float64) bool) bool {
			bound, err := strconv.ParseFloat(string(rawjson.Field(rule, keyword)), 64)
			return err == nil && beyond(bound)
		}
		return breaks("minimum", func(b float64) bool { return number < b }) ||
			breaks("maximum", func(b float64) bool { return number > b }) ||
			breaks("exclusiveMinimum", func(b float64) bool { return number <= b }) ||
			breaks("exclusiveMaximum", func(b float64) bool { return number >= b })
	})
}

// rulesAt returns the subschemas of a JSON Schema that may apply to the value at a path.
func rulesAt(schema []byte, path []string) [][]byte {
	rules := expandRules(schema, [][]byte{schema})
	for _, step := range path {
		if len(rules) == 0 {
			break
		}
		var deeper [][]byte
		for _, rule := range rules {
			for _, keys := range [][]string{{"properties", step}, {"items"}, {"additionalProperties"}} {
				if part := rawjson.Field(rule, keys...); part != nil {
					deeper = append(deeper, part)
					break
				}
			}
		}
		rules = expandRules(schema, deeper)
	}
	return rules
}

// expandRules adds the subschemas that the rules reach through $ref, anyOf, oneOf and allOf.
func expandRules(schema []byte, rules [][]byte) [][]byte {
	const maxRules = 256 // ends a cycle of references
	for i := 0; i < len(rules) && len(rules) < maxRules; i++ {
		if pointer, local := strings.CutPrefix(rawjson.Text(rawjson.Field(rules[i], "$ref")), "#"); local {
			rules = append(rules, rawjson.Field(schema, strings.Split(pointer, "/")[1:]...))
		}
		for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
			rules = append(rules, payload.Elements(rawjson.Field(rules[i], keyword))...)
		}
	}
	return rules
}
