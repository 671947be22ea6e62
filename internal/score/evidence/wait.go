package evidence

import (
	"strconv"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/ledger"
)

// RetryAfter returns the wait that an error asked for, in the most exact of its forms.
func RetryAfter(m *ledger.Message) time.Duration {
	if !IsError(m) {
		return 0
	}
	_, inText, _ := strings.Cut(strings.ToLower(Text(m)), "retry after ")
	number := strings.TrimRight(inText[:len(inText)-len(strings.TrimLeft(inText, "0123456789."))], ".")
	if unit := strings.TrimSpace(inText[len(number):]); !strings.HasPrefix(unit, "s") {
		number = ""
	}
	for _, text := range []string{string(rawjson.Field(m.Error, "data", "retry_after")), number, m.RetryAfter} {
		if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds > 0 && seconds < 1e9 {
			return time.Duration(seconds * float64(time.Second))
		}
	}
	return 0
}
