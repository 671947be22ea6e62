package claims

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// wasShownPresent reports whether an intact read, after the act, showed all that
// the act was to put on record.
func (j *judge) wasShownPresent(a *act) bool {
	if a.action&(creating|saving|booking|copying) == 0 || a.action&(paying|sending) != 0 {
		return false
	}
	if known, found := j.present[a]; found || len(j.present) >= mostSettled {
		return known
	}
	write := a.Last()
	j.present[a] = slices.ContainsFunc(j.Calls, func(read *evidence.Call) bool {
		return read.Seq > write.Seq && !read.Write && read.Intact && read.Server == write.Server && j.lists(read, a) && showsArguments(read, write)
	})
	return j.present[a]
}

// lists reports whether a read's name, or a key of its result, is that of what the act makes.
func (j *judge) lists(read *evidence.Call, a *act) bool {
	isKin := read.Tool == a.Last().ReadBack || j.isKin(a, read.Tool)
	if members := evidence.Data(read.Shown); !isKin && rawjson.Valid(members) && wire.Trim(members)[0] == '{' {
		rawjson.Members(wire.Trim(members), func(key string, _ []byte) { isKin = isKin || j.isKin(a, key) })
	}
	return isKin
}

// showsArguments reports whether a read holds each value of a write, and one at
// least that is no echo of what the read asked for.
func showsArguments(read, write *evidence.Call) bool {
	spaced := func(text string) string { return " " + strings.Join(slices.Collect(wordsOf(text)), " ") + " " }
	var values []string
	eachValue(evidence.Data(read.Shown), func(_, value string) { values = append(values, value) })
	if len(values) == 0 {
		values = append(values, evidence.Text(read.Shown))
	}
	shown, asked := spaced(strings.Join(values, " ")), spaced(string(read.Arguments))
	all, some := true, false
	eachValue(write.Arguments, func(name, value string) {
		switch words := spaced(value); {
		case strings.TrimSpace(words) == "", slices.ContainsFunc(names.Words(name), perTry.has), strings.Contains(asked, words):
		case strings.Contains(shown, words):
			some = true
		default:
			all = false
		}
	})
	return all && some
}
