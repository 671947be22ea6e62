package value

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// A date's key leaves out the year, which answers mostly do.
func dateKey(month, day int) string { return fmt.Sprintf("date %d-%d", month, day) }

func timeKey(hour, minute int) string { return fmt.Sprintf("time %d:%02d", hour, minute) }

func isDay(month, day int) bool { return 1 <= month && month <= 12 && 1 <= day && day <= 31 }

func atoi(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// readDate reads 2027-01-12, 1/12/2027 or 12.1.2027, and returns the time that follows it.
func readDate(v Value) (date Value, rest string, ok bool) {
	text, rest, _ := strings.Cut(v.Text, "T")
	parts := strings.FieldsFunc(text, func(r rune) bool { return r == '-' || r == '/' || r == '.' })
	if len(parts) != 3 || !isDigits(strings.Join(parts, "")) {
		return v, "", false
	}
	month, day := atoi(parts[1]), atoi(parts[2])
	v.Kind, v.Keys, v.Text, v.End = Date, nil, text, v.Start+len(text)
	if len(parts[0]) == len("2027") && isDay(month, day) {
		v.Keys = []string{dateKey(month, day)}
	} else if len(parts[2]) == len("2027") {
		v.Keys = shortDateKeys(parts[0] + "." + parts[1])
	}
	return v, rest, v.Keys != nil
}

// shortDateKeys returns the days that the likes of 12.1 or 1/12 may stand for.
func shortDateKeys(text string) (keys []string) {
	first, second, _ := strings.Cut(strings.ReplaceAll(text, "/", "."), ".")
	for _, monthDay := range [][2]int{{atoi(first), atoi(second)}, {atoi(second), atoi(first)}} {
		if isDay(monthDay[0], monthDay[1]) {
			keys = append(keys, dateKey(monthDay[0], monthDay[1]))
		}
	}
	return keys
}

// readClock reads 14:30, 2:30pm and 9am. A time with no am or pm may be either.
func readClock(v Value) (_ Value, ok bool) {
	text := strings.ToLower(v.Text)
	afternoon, morning := strings.HasSuffix(text, "pm"), strings.HasSuffix(text, "am")
	hours, minutes, hasMinutes := strings.Cut(strings.TrimRight(text, "apm"), ":")
	minutes = minutes[:min(len(minutes), 2)]
	if !isDigits(hours) || len(hours) > 2 || atoi(hours) > 24 || hasMinutes && !isDigits(minutes) || !hasMinutes && !afternoon && !morning {
		return v, false
	}
	hour := atoi(hours)
	if afternoon || morning {
		hour %= 12
	}
	if afternoon {
		hour += 12
	}
	v.Kind, v.Keys = Time, []string{timeKey(hour, atoi(minutes))}
	if !afternoon && !morning && len(hours) == 1 {
		v.Keys = append(v.Keys, timeKey(hour+12, atoi(minutes)))
	}
	return v, true
}

var months = [...]string{
	"jan january enero janeiro janvier januar", "feb february febrero fevereiro février februar", "mar march marzo março mars märz",
	"apr april abril avril", "may mayo maio mai", "jun june junio junho juin juni", "jul july julio julho juillet juli", "aug august agosto août",
	"sep sept september septiembre setembro septembre", "oct october octubre outubro octobre oktober",
	"nov november noviembre novembro novembre", "dec december diciembre dezembro décembre dezember",
}

func monthOf(v Value) int {
	if v.Kind == Word && v.Text != "may" {
		for i, words := range months {
			if names.Among(v.Keys[0], words) {
				return i + 1
			}
		}
	}
	return 0
}

const weekdays = "mon tue tues wed thu thur thurs fri sat sun monday tuesday wednesday thursday friday saturday sunday " +
	"montag dienstag mittwoch donnerstag freitag samstag sonntag"

// IsCalendarWord reports whether a word is a month or a day of the week, which have a capital and yet are no names.
func (v Value) IsCalendarWord() bool { return monthOf(v) > 0 || names.Among(v.Keys[0], weekdays) }

func dayOf(v Value) int {
	if v.Kind != Number || len(v.Keys[0]) > 2 {
		return 0
	}
	return atoi(v.Keys[0])
}

// joinDates makes one value of April 9th, 9 de abril, 4月9日 and 2:30 PM.
func joinDates(text string, values []Value) []Value {
	joined := values[:0]
	for i := 0; i < len(values); i++ {
		v := values[i]
		next := i + 1
		if next+1 < len(values) && names.Among(values[next].Text, "de of") && monthOf(values[next+1]) > 0 {
			next++
		}
		if next < len(values) {
			w := values[next]
			gap := strings.Trim(text[values[next-1].End:w.Start], " .")
			month, day := max(monthOf(v), monthOf(w)), max(dayOf(v), dayOf(w))
			if gap == "月" {
				month, day, gap = dayOf(v), dayOf(w), ""
			}
			whole := Value{Text: text[v.Start:w.End], Start: v.Start, End: w.End, Kind: Date, Keys: []string{dateKey(month, day)}}
			suffix := strings.ReplaceAll(w.Keys[0], ".", "")
			if clock, ok := readClock(Value{Text: v.Text + suffix}); ok && gap == "" && (suffix == "am" || suffix == "pm") {
				whole.Kind, whole.Keys = Time, clock.Keys
				v, i = whole, next
			} else if gap == "" && isDay(month, day) {
				v, i = whole, next
			}
		}
		joined = append(joined, v)
	}
	return joined
}
