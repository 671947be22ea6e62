package intent

import (
	"slices"
	"strings"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/names"
)

// Literal is a fingerprint for which equal writes are surely one. It masks only the
// idempotency key, and values whose names say that they belong to one try.
func Literal(tool call.Tool, arguments []byte) string {
	return Fingerprint(tool, arguments, func(name, _ string) bool {
		return !NamesTheMoment(name) && !hasAny(names.Words(name), "trace span correlation attempt")
	})
}

// A Try is a write as it was sent.
type Try struct {
	Tool      call.Tool
	Arguments []byte
	Time      time.Time
}

// Repeats compares two writes for one who doesn't know what the agent was told. It
// says Yes if a reply to either would do for the other, and Maybe if they overlap.
func Repeats(earlier, later Try) Answer {
	describe := func(t Try, given bool) Action {
		return Describe(t.Tool, t.Arguments, Context{Given: func(string) bool { return given }, Time: t.Time})
	}
	if Rewords(describe(earlier, true), describe(later, true)) {
		return Yes
	}
	return min(Maybe, Compare(describe(earlier, false), describe(later, false)).Same)
}

// SameValue compares a value with how a server may have stored it. Values of two
// shapes, such as a name and an id or a day and its date, may be one.
func SameValue(a, b string) Answer {
	switch {
	case sameValue(a, b):
		return Yes
	case a != "" && b != "" && shapeOf(a) != shapeOf(b):
		return Maybe
	}
	return No
}

// NeverRan reports whether an error says that its call was turned away before any
// work began, for a reason that may pass.
func NeverRan(text string, arguments []byte) bool {
	words := " " + strings.Join(names.LetterWords(withoutEcho(text, arguments)), " ") + " "
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(words, " "+phrase+" ") })
	}
	return says("connection refused", "econnrefused", "actively refused", "no such host", "enotfound", "too many requests", "rate limit", "rate limited", "throttled") &&
		!says("timed out", "timeout", "deadline", "connection reset", "partial", "partially", "but", "succeeded", "created", "saved")
}
