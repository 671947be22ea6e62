package intent

import (
	"math/big"
	"net/mail"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/names"
)

// normalValue gives one form to the ways of writing a value.
func normalValue(text string) string { return formsOf(text)[0] }

// formsOf returns a value's normal form and, where a retry may add or drop a time's
// zone or a phone's country, also the form without that.
func formsOf(text string) []string {
	text = strings.Join(strings.Fields(text), " ")
	if t, ok := parseTime(text); ok {
		return []string{t.UTC().Format(time.DateTime), t.Format(time.DateTime)}
	}
	if clock, ok := parseClock(text); ok {
		// "2:30" is as often a length of time.
		return []string{clock.Format(time.TimeOnly), strconv.FormatFloat(float64(clock.Hour())+float64(clock.Minute())/60, 'f', -1, 64)}
	}
	const localDigits = 9
	if digits := strings.Map(withoutPhoneMarks, text); isPhone(text, digits) {
		return []string{digits, "phone " + digits[max(0, len(digits)-localDigits):]}
	}
	if number, ok := normalNumber(text); ok {
		return []string{number}
	}
	if duration, err := time.ParseDuration(strings.ReplaceAll(text, " ", "")); err == nil {
		return []string{duration.String()}
	}
	if strings.HasSuffix(text, ">") {
		if address, err := mail.ParseAddress(text); err == nil {
			text = address.Address
		}
	}
	if strings.Contains(text, "/") && !strings.Contains(text, " ") {
		text = path.Clean(text)
	}
	return []string{strings.ToLower(strings.TrimLeft(text, "#@"))}
}

// A shape is the sort of a value. Values of two shapes may name one thing.
type shape int

const (
	wordShape shape = iota
	codeShape
	addressShape
	timeShape
)

func shapeOf(text string) shape {
	switch _, isTime := parseTime(text); {
	case isTime:
		return timeShape
	case strings.Contains(text[1:], "@"):
		return addressShape
	case strings.ContainsAny(text, "0123456789") && !strings.ContainsAny(text, "/."), isNumber(text):
		return codeShape
	}
	return wordShape
}

// isPhone takes a short number for a phone's only if it has a country code or brackets.
func isPhone(text, digits string) bool {
	const fewest, fewestBare = 7, 10
	isMarked := strings.HasPrefix(text, "+") || strings.HasPrefix(text, "(")
	return digits != text && strings.Trim(digits, "0123456789") == "" && (len(digits) >= fewestBare || isMarked && len(digits) >= fewest)
}

func withoutPhoneMarks(r rune) rune {
	if strings.ContainsRune("+()- ", r) {
		return -1
	}
	return r
}

func isNumber(text string) bool {
	_, ok := normalNumber(text)
	return ok
}

// normalNumber is exact, so that two long ids are never taken for one.
func normalNumber(text string) (string, bool) {
	const longest = 40
	text = strings.TrimLeft(text, "$€£¥#")
	if whole, cents, found := strings.Cut(text, ","); found && len(cents) <= 2 {
		text = whole + "." + cents
	}
	text = strings.ReplaceAll(text, ",", "")
	mantissa, exponent, hasExponent := strings.Cut(text, "e")
	if text == "" || len(text) > longest || strings.Trim(mantissa, "+-.0123456789") != "" || hasExponent && len(exponent) > 2 || strings.ContainsAny(text, "/_xp") {
		return "", false
	}
	number, ok := new(big.Rat).SetString(text)
	if !ok {
		return "", false
	}
	decimals, _ := number.FloatPrec()
	return number.FloatString(decimals), true
}

func parseTime(text string) (time.Time, bool) {
	if len(text) < len("1/2/2006") || len(text) > len(time.RFC3339Nano) || !strings.Contains(text, "20") {
		return time.Time{}, false
	}
	if len(text) > len(time.DateOnly) && text[len(time.DateOnly)] == ' ' && text[4] == '-' {
		text = strings.Replace(text, " ", "T", 1)
	}
	for _, layout := range []string{
		time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07",
		time.DateOnly, "2006/1/2", "1/2/2006", "2.1.2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "2 Jan 2006", "2 January 2006",
	} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

func parseClock(text string) (time.Time, bool) {
	if text == "" || len(text) > len("12:00:00 PM") || !names.IsDigit(text[0]) || !strings.ContainsAny(text, ":mM") {
		return time.Time{}, false
	}
	for _, layout := range []string{"15:04", time.TimeOnly, "3:04PM", "3PM"} {
		if t, err := time.Parse(layout, strings.ToUpper(strings.ReplaceAll(text, " ", ""))); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

func sameValue(a, b string) bool {
	forms := formsOf(b)
	return slices.ContainsFunc(formsOf(a), func(form string) bool { return slices.Contains(forms, form) }) || samePath(a, b)
}

// samePath allows one path to be relative to a folder that we don't know.
func samePath(a, b string) bool {
	if a, b = path.Clean(a), path.Clean(b); len(a) > len(b) {
		a, b = b, a
	}
	return strings.ContainsAny(a, "./") && !path.IsAbs(a) && strings.HasSuffix(b, "/"+a) && (path.IsAbs(b) || b[0] == '~')
}

// isMadeUp reports whether the agent may have made a value up for this one call:
// a reading of the clock, or a random token. In doubt it says yes only if the
// context knows nothing, where to take two writes for one is the safe side.
func (c Context) isMadeUp(name, text string) bool {
	switch {
	case !isVolatile(name, text):
		return false
	case c.Given == nil:
		return true
	case containsUUID(text):
		// Without the prompt, the UUID of an order may well have come from the user.
		return !c.givenValue(text) && (c.HasPrompt || !namesAThing(name))
	}
	return (NamesTheMoment(name) || c.HasPrompt && hasSeconds(text)) && !c.givenValue(text) || isAboutNow(text, c.Time)
}

// namesAThing tells order_id from trace_id.
func namesAThing(name string) bool {
	words := names.Words(name)
	return len(words) > 1 && hasAny(words, "id ids uuid") && !hasAny(words, "trace span request correlation client call attempt operation transaction")
}

func isVolatile(name, text string) bool {
	_, isEpoch := epochTime(text)
	return len(text) < 80 && containsUUID(text) || isTimestamp(text) || isEpoch || NamesTheMoment(name)
}

// NamesTheMoment reports whether an argument is the time of the call itself.
func NamesTheMoment(name string) bool {
	return names.Among(names.Fold(name), "timestamp ts now requestedat requesttime sentat submittedat createdat updatedat clienttime")
}

func containsUUID(text string) bool { return indexUUID(text) >= 0 }

const uuidLength = 36

func indexUUID(text string) int {
	const firstDash = 8
	for start := 0; start+uuidLength <= len(text); start++ {
		if text[start+firstDash] == '-' && names.IsUUID(text[start:start+uuidLength]) {
			return start
		}
	}
	return -1
}

// isTimestamp reports whether a text starts with a date and a time to the second.
func isTimestamp(text string) bool {
	if len(text) < len(time.DateTime) || len(text) > len(time.RFC3339Nano) {
		return false
	}
	_, err := time.Parse(time.DateTime, strings.Replace(text[:len(time.DateTime)], "T", " ", 1))
	return err == nil
}

// epochTime reads seconds, or milli-, micro- or nanoseconds, between 2017 and 2039.
func epochTime(text string) (time.Time, bool) {
	const secondsDigits, earliest, latest = 10, 1_500_000_000, 2_200_000_000
	whole, _, _ := strings.Cut(text, ".")
	if !slices.Contains([]int{10, 13, 16, 19}, len(whole)) || strings.Trim(text, ".0123456789") != "" {
		return time.Time{}, false
	}
	seconds, _ := strconv.ParseInt(whole[:secondsDigits], 10, 64)
	return time.Unix(seconds, 0), earliest <= seconds && seconds < latest
}

// hasSeconds reports whether a time is more exact than one that a person would choose.
func hasSeconds(text string) bool {
	stated, isTime := epochTime(text)
	if !isTime {
		stated, _ = parseTime(text)
	}
	return stated.Second() != 0 && stated.Second() != 59
}

// isAboutNow tells a clock's reading from a chosen time, such as a meeting's.
func isAboutNow(text string, now time.Time) bool {
	if stated, isEpoch := epochTime(text); isEpoch {
		return stated.Sub(now).Abs() < time.Minute
	}
	stated, isTime := parseTime(text)
	return isTime && (stated.Nanosecond() != 0 || stated.Sub(now).Abs() < time.Minute)
}
