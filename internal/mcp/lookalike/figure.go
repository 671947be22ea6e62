package lookalike

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// IsDate reports whether a text begins with a date such as 2026-03-03.
func IsDate(text string) bool {
	const size = len(time.DateOnly)
	if len(text) < size || text[4] != '-' || text[7] != '-' || len(text) > size && text[size] != 'T' && text[size] != ' ' {
		return false
	}
	_, err := time.Parse(time.DateOnly, text[:size])
	return err == nil
}

// Figure returns a number, amount, date or time near the given one, in the same form.
func (m Maker) Figure(word string) string {
	if IsDate(word) {
		day, _ := time.Parse(time.DateOnly, word[:len(time.DateOnly)])
		shift := (1 + m.Rand.IntN(6)) * m.sign()
		if year := day.AddDate(0, 0, shift).Year(); year < 1 || year > 9999 {
			shift = -shift
		}
		return day.AddDate(0, 0, shift).Format(time.DateOnly) + word[len(time.DateOnly):]
	}
	start := strings.IndexAny(word, digits)
	if start < 0 {
		return word
	}
	end := len(word) - len(strings.TrimLeft(word[start:], digits+".,"))
	if strings.Count(word[start:end], ".") > 1 { // a version or an address
		start += strings.LastIndexByte(word[start:end], '.') + 1
		return word[:start] + m.nearbyInteger(word[start:end]) + word[end:]
	}
	return word[:start] + m.amount(word[start:end]) + word[end:]
}

func (m Maker) sign() int { return 2*m.Rand.IntN(2) - 1 }

// nearbyInteger goes down where it can, so that an hour, a day or a month stays one.
func (m Maker) nearbyInteger(number string) string {
	n, err := strconv.Atoi(number)
	switch {
	case err != nil:
		return number
	case n <= 1 || m.Gentle && m.sign() > 0:
		n++
	case m.Gentle:
		n--
	default:
		n -= 1 + m.Rand.IntN(min(n-1, 4))
	}
	if number[0] == '0' {
		return fmt.Sprintf("%0*d", len(number), n)
	}
	return strconv.Itoa(n)
}

func (m Maker) amount(number string) string {
	if n, err := strconv.Atoi(number); err == nil && (n <= 100 || m.Gentle && n < 1<<30) {
		return m.nearbyInteger(number)
	} else if err == nil && n > 1900 && n < 2100 && n != 2000 { // likely a year
		return strconv.Itoa(n + m.sign())
	}
	var significant []int
	for i := range len(number) {
		if c := number[i]; c > '0' && c <= '9' || c == '0' && significant != nil {
			significant = append(significant, i)
		}
	}
	at := strings.LastIndexAny(number, digits)
	switch whole := len(number) - len(strings.TrimLeft(number, digits)); {
	case m.Gentle:
	case whole >= 10 && len(significant) > 4: // likely a Unix time, which should move by days
		at = significant[4]
	case len(significant) > 1:
		at = significant[1]
	}
	return number[:at] + string(m.pick(digits[1:], false)) + number[at+1:]
}
