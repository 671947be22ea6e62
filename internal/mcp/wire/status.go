package wire

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"
)

// StatusMessage builds the JSON-RPC form of an HTTP error, for a transport or
// an open stream that has no status to give. The status and the wait stand in
// the text, which a model reads, and in the data, which a program reads.
func StatusMessage(id []byte, status int, wait time.Duration, detail string) []byte {
	text := fmt.Sprintf("HTTP %d", status)
	if name := http.StatusText(status); name != "" {
		text += " " + name
	}
	if detail != "" {
		text += ": " + detail
	}
	data := fmt.Appendf(nil, `{"status":%d`, status)
	if wait > 0 {
		seconds := Seconds(wait)
		text += " (retry after " + seconds + " s)"
		data = append(data, `,"retry_after":`+seconds...)
	}
	return ErrorMessage(id, InternalError, text, append(data, '}'))
}

// Seconds writes a wait in seconds, rounded up to a millisecond.
func Seconds(wait time.Duration) string {
	return strconv.FormatFloat(math.Ceil(wait.Seconds()*1000)/1000, 'f', -1, 64)
}

// RetryAfter reads a Retry-After header in either of its forms; 0 means none.
func RetryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 && seconds < 1e9 {
		return time.Duration(seconds * float64(time.Second))
	}
	if when, err := http.ParseTime(value); err == nil && when.After(now) {
		return when.Sub(now)
	}
	return 0
}
