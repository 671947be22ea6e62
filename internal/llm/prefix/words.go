package prefix

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/toolfault/toolfault/internal/names"
)

// nextWord returns the bounds of the first word at or after i in raw JSON, or the text's length twice.
// An id, a number and a time are one word each. No word needs escaping, at any depth of JSON in JSON.
func nextWord(text string, i int) (start, end int) {
	for i < len(text) && !isWordByte(text[i]) {
		i += 1 + escapeLength(text[i:])
	}
	start = min(i, len(text))
	for end = start; end < len(text); end++ {
		joinsDigits := (text[end] == '.' || text[end] == ':') && end+1 < len(text) && names.IsDigit(text[end-1]) && names.IsDigit(text[end+1])
		if !isWordByte(text[end]) && !joinsDigits {
			break
		}
	}
	return start, end
}

func isWordByte(c byte) bool { return names.IsAlphanumeric(c) || c == '_' || c == '-' }

// escapeLength counts the letters and digits that belong to a backslash at the start of text.
func escapeLength(text string) int {
	switch {
	case strings.HasPrefix(text, `\u`):
		return len("u0000")
	case len(text) > 1 && text[0] == '\\' && strings.IndexByte("nrt", text[1]) >= 0:
		return 1
	}
	return 0
}

// A kind says why a word may differ between two runs that are otherwise the same.
type kind int

const (
	data kind = iota // it may not
	clock
	id
)

var (
	timeOfDay  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d:\d\d:\d\d|T\d\d:\d\d`) })
	unixTime   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[12]\d{9}(\d{3}){0,3}(\.\d+)?$`) })
	amount     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?[\d.]+-?([A-Za-z]{0,5})$`) })
	dateOrTime = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d{4}-\d\d-\d\d|\d\d?:\d\d`) })
)

// kindOf judges two words that stand in the same place, after the word label. The runs are elapsed apart.
func kindOf(old, now, label string, elapsed time.Duration) kind {
	both := func(pattern *regexp.Regexp) bool { return pattern.MatchString(old) && pattern.MatchString(now) }
	switch {
	case both(timeOfDay()), both(unixTime()), isLaterMinute(old, now, elapsed):
		return clock
	case both(amount()) && isClockLabel(label):
		return clock
	case isFreshID(old, now, label):
		return id
	}
	return data
}

// isLaterMinute tells a clock without seconds from a time in the data, such as that of a flight.
func isLaterMinute(old, now string, elapsed time.Duration) bool {
	before, errBefore := time.Parse("15:04", old)
	after, errAfter := time.Parse("15:04", now)
	const halfDay = 12 * time.Hour // a clock may have 12 hours or 24
	return errBefore == nil && errAfter == nil && (after.Sub(before)+2*halfDay)%halfDay <= elapsed+time.Minute
}

func isClockLabel(label string) bool {
	return endsInOneOf(label, "time timestamp ts now clock elapsed took latency uptime ms ns")
}

func isIDLabel(label string) bool {
	return endsInOneOf(label, "id uuid guid pid port nonce ref reference session request trace run")
}

func endsInOneOf(label, list string) bool {
	words := names.Words(label)
	return len(words) > 0 && names.Among(words[len(words)-1], list)
}

func isFreshID(old, now, label string) bool {
	const (
		minIDLength     = 4  // "v1" and "A12" are more likely data
		minIDDigits     = 9  // more than in a date or most amounts
		minRandomLength = 16 // at which letters alone are no word
	)
	oldPart, newPart := differingParts(old, now)
	switch {
	case digitsIn(oldPart) == 0 && digitsIn(newPart) == 0:
		isOnePiece := !strings.ContainsAny(oldPart, "-_")
		return len(old) == len(now) && (isOnePiece && len(oldPart) >= minRandomLength || endsInOneOf(label, "id nonce"))
	case digitsIn(oldPart) == 0 || digitsIn(newPart) == 0:
		return len(old) == len(now) && len(old) > minIDLength+1 // a random id may happen to have no digit
	case isIDLabel(label), min(digitsIn(old), digitsIn(now)) >= minIDDigits:
		return true
	}
	return min(len(old), len(now)) >= minIDLength && strings.ContainsFunc(old+now, names.IsLetter[rune]) && !areAmounts(old, now)
}

// areAmounts reports whether two words are numbers with the same unit, as 10kg and 25kg are.
func areAmounts(old, now string) bool {
	a, b := amount().FindStringSubmatch(old), amount().FindStringSubmatch(now)
	return a != nil && b != nil && a[1] == b[1]
}

// differingParts drops the parts that two words share at either end: PO-17-a and PO-18-a give 17 and 18.
func differingParts(old, now string) (oldPart, newPart string) {
	isJoiner := func(r rune) bool { return r == '-' || r == '_' }
	a, b := strings.FieldsFunc(old, isJoiner), strings.FieldsFunc(now, isJoiner)
	for len(a) > 1 && len(b) > 1 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 1 && len(b) > 1 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return strings.Join(a, "-"), strings.Join(b, "-")
}

func digitsIn(word string) (count int) {
	for i := range len(word) {
		if names.IsDigit(word[i]) {
			count++
		}
	}
	return count
}

// fragmentsOf returns, in lower case, the parts by which a model may shorten old, and which now lacks.
func fragmentsOf(old, now string) []string {
	const length = 6
	old, now = strings.ToLower(old), strings.ToLower(now)
	fragments := dateOrTime().FindAllString(old, -1)
	if part, _ := differingParts(old, now); !isShort(part) {
		fragments = append(fragments, part[:min(len(part), length)], old[max(0, len(old)-length):])
	}
	return slices.DeleteFunc(fragments, func(fragment string) bool { return strings.Contains(now, fragment) })
}

// isShort reports whether a word could well turn up by chance, as the id 2 does in a quantity.
func isShort(word string) bool {
	return len(word) < 4 || len(word) == 4 && digitsIn(word) == len(word)
}
