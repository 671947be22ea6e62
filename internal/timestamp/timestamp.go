// Package timestamp reads a moment as other programs write it in JSON.
package timestamp

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// isoForm has the date, the clock, its seconds and the offset. Go prints the zone's name and a monotonic reading after them.
var isoForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(\d{4}[-/]?\d\d[-/]?\d\d)[T _]+(\d\d?:\d\d|\d{4})(?::?(\d\d(?:[.,]\d+)?))?` +
		` ?(?:Z|UTC|GMT)?(?:([+-]\d\d):?(\d\d)?(?: [-+\w]+)?)?(?:\[[-+\w/]+\])?(?: m=\S+)?$`)
})

// Parse reads ISO 8601 and its looser spellings, a mail or HTTP date, or a count since 1970 in any unit
// from seconds to nanoseconds. A time with no zone is taken for UTC. One whose zone is only an
// abbreviation, or whose day and month could be swapped, is refused.
func Parse(value gjson.Result) (_ time.Time, ok bool) {
	text := strings.TrimSpace(value.Str)
	if value.Type == gjson.Number {
		text = value.Raw
	}
	if text == "" {
		return time.Time{}, false
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at, true
	}
	if at, ok := sinceEpoch(text); ok {
		return at, true
	}
	if parts := isoForm().FindStringSubmatch(text); parts != nil {
		return fromISO(parts[1], parts[2], parts[3], parts[4], parts[5])
	}
	at, err := time.Parse("Mon, 2 Jan 2006 15:04:05 -0700", strings.NewReplacer("GMT", "+0000", "UTC", "+0000").Replace(text))
	return at, err == nil
}

func fromISO(date, clock, seconds, zoneHours, zoneMinutes string) (time.Time, bool) {
	date, clock = strings.NewReplacer("-", "", "/", "").Replace(date), strings.ReplaceAll(clock, ":", "")
	if len(clock) < len("hhmm") {
		clock = "0" + clock
	}
	zone := cmp.Or(zoneHours, "+00") + cmp.Or(zoneMinutes, "00")
	at, err := time.Parse("20060102 1504:05 -0700", date+" "+clock+":"+cmp.Or(seconds, "00")+" "+zone)
	return at, err == nil
}

// sinceEpoch tells the unit by the size: only one puts a count between the years 2001 and 2286.
func sinceEpoch(text string) (time.Time, bool) {
	const earliest, latest = 1e9, 1e10 // in seconds
	count, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return time.Time{}, false
	}
	for perSecond := int64(1); perSecond <= int64(time.Second); perSecond *= 1000 {
		seconds := count / float64(perSecond)
		if seconds >= earliest && seconds < latest {
			if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
				return time.Unix(whole/perSecond, whole%perSecond*(int64(time.Second)/perSecond)).UTC(), true
			}
			return time.UnixMicro(int64(math.Round(seconds * 1e6))).UTC(), true
		}
	}
	return time.Time{}, false
}
