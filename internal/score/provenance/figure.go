package provenance

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// A figure is an amount, a date, a time or a plain word: nothing to accuse an
// agent of inventing, but something that a fault may have changed.
type figure struct {
	// canon is the same however the figure is written. Its first byte is its sort.
	canon      string
	start, end int
}

const (
	anAmount = "#"
	aDate    = "/"
	aTime    = ":"
	aWord    = "w"
)

func monthOf(word string) int {
	if len(word) < 3 || word[0] > 'Z' {
		return 0
	}
	word = strings.ToLower(word)
	return 1 + slices.IndexFunc([]string{
		"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december",
	}, func(month string) bool { return strings.HasPrefix(month, word) })
}

func dayOf(word string) int {
	number := strings.TrimRight(word, "stndrh")
	if day, err := strconv.Atoi(number); err == nil && day <= 31 {
		return day
	}
	return 0
}

// eachFigure visits the figures of a text in order.
func eachFigure(text string, visit func(figure)) {
	var previous, beforeThat string
	var previousAt, beforeThatAt int
	for at, word := range words(text, inWord+":") {
		end := at + len(word)
		date := func(month, day, start int) { visit(figure{fmt.Sprintf("%s%02d-%02d", aDate, month, day), start, end}) }
		switch {
		case len(word) >= 10 && word[4] == '-' && isCalendar(word[:10]):
			visit(figure{aDate + word[5:10], at, at + 10})
			if len(word) > 11 {
				visitTime(text, at+11, visit)
			}
		case names.IsDigit(word[0]) && strings.Contains(word, ":"):
			visitTime(text, at, visit)
		case monthOf(previous) > 0 && dayOf(word) > 0:
			date(monthOf(previous), dayOf(word), previousAt)
		case monthOf(word) > 0 && dayOf(previous) > 0:
			date(monthOf(word), dayOf(previous), previousAt)
		case previous == "of" && monthOf(word) > 0 && dayOf(beforeThat) > 0:
			date(monthOf(word), dayOf(beforeThat), beforeThatAt)
		case names.IsDigit(word[0]) && (at < 2 || text[at-1] != ',' || !names.IsDigit(text[at-2]) || len(word) != 3 && strings.IndexByte(word, '.') != 3):
			visitAmount(text, at, word, visit)
		case len(word) >= 3 && !hasDigit(word):
			visit(figure{aWord + strings.ToLower(word), at, end})
		}
		beforeThat, beforeThatAt, previous, previousAt = previous, previousAt, word, at
	}
}

func visitTime(text string, at int, visit func(figure)) {
	hours, rest, _ := strings.Cut(text[at:min(len(text), at+14)], ":")
	hour, err := strconv.Atoi(hours)
	if err != nil || len(rest) < 2 || !only(rest[:2], digits) {
		return
	}
	switch half := strings.ToLower(strings.TrimLeft(rest, digits+": ")); {
	case hour < 12 && (strings.HasPrefix(half, "pm") || strings.HasPrefix(half, "p.m")):
		hour += 12
	case hour == 12 && (strings.HasPrefix(half, "am") || strings.HasPrefix(half, "a.m")):
		hour = 0
	}
	visit(figure{fmt.Sprintf("%s%02d:%s", aTime, hour, rest[:2]), at, at + len(hours) + 3})
}

func visitAmount(text string, at int, word string, visit func(figure)) {
	if !only(word, digits+".") && !isQuantity(word) {
		return
	}
	rest := text[at:min(len(text), at+32)]
	written := strings.TrimRight(rest[:len(rest)-len(strings.TrimLeft(rest, digits+".,"))], ".,")
	plain := written
	if comma := strings.LastIndexByte(written, ','); comma > strings.LastIndexByte(written, '.') && len(written)-comma == 3 {
		plain = strings.ReplaceAll(written[:comma], ".", "") + "." + written[comma+1:] // 1.234,50
	}
	plain = strings.ReplaceAll(plain, ",", "")
	if value, err := strconv.ParseFloat(plain, 64); err == nil && len(plain) < 24 {
		// Twelve digits are more than anyone quotes, and hide the noise of binary fractions.
		plain = strconv.FormatFloat(value, 'g', 12, 64)
	}
	visit(figure{anAmount + plain, at, at + len(written)})
}

// pattern is the same for a word and its respelling.
func pattern(word string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("aeiou", r) {
			return 'a'
		}
		return 'b'
	}, word)
}

const longestUnit = 24

// unitAt reads what a number counts from the text after it: "°", "kg", "in stock" or "".
func unitAt(text string) string {
	text = strings.TrimLeft(text[:min(len(text), longestUnit)], " ")
	switch word := firstWords(text, 1); {
	case strings.HasPrefix(text, "°"), strings.HasPrefix(text, "℃"), strings.HasPrefix(text, "℉"), word == "degrees":
		return "°"
	case strings.HasPrefix(text, "%"), word == "percent":
		return "%"
	case text == "" || !names.IsLetter(text[0]), names.Among(word, "and or is are was the a"):
		return ""
	case names.Among(word, "in of to for on at per"):
		return firstWords(text, 2)
	default:
		return word
	}
}
