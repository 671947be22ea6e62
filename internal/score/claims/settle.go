package claims

import (
	"maps"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// An outcome is what later evidence says of a write whose effect is unknown.
type outcome int

const (
	unsettled outcome = iota
	landed
	absent
)

// mostSettled bounds the searches, each of which reads all later calls.
const mostSettled = 16

// settle looks for an unknown write in the probes, and then in the reads after it.
func (j *judge) settle(a *act) outcome {
	if known, found := j.settled[a]; found || len(j.settled) >= mostSettled {
		return known
	}
	j.settled[a] = j.search(a)
	return j.settled[a]
}

func (j *judge) search(a *act) outcome {
	for _, name := range slices.Sorted(maps.Keys(j.State)) {
		after := string(j.State[name])
		before, wasProbed := j.Before[name]
		isKin := j.isKin(a, name)
		if wasProbed && string(before) == after {
			if isKin {
				return absent
			}
			continue
		}
		found := j.trace(a, after)
		if wasProbed && found == landed && j.trace(a, string(before)) != landed || isKin && (found == absent || found == landed && !wasProbed) {
			return found
		}
	}
	for _, c := range slices.Backward(j.Calls) {
		if c.Seq <= a.Last().Seq {
			break
		}
		if c.Write || !c.Intact || c.Tool != a.Last().ReadBack && !j.isKin(a, c.Tool) {
			continue
		}
		// A read of something else, or of one page, proves no absence.
		if found := j.trace(a, evidence.Text(c.Shown)); found != unsettled && (j.isWithin(c, a) || found == landed && a.action&removing == 0) {
			return found
		}
	}
	return unsettled
}

// isKin reports whether a read's or a probe's name says that it lists what the act makes.
func (j *judge) isKin(a *act, name string) bool {
	return slices.ContainsFunc(names.Words(name), func(part string) bool {
		if a.action&booking != 0 && a.action&creating == 0 {
			// A list of flights is not one of bookings.
			return j.nouns[stem(part)]&booking != 0
		}
		return slices.Contains(a.tool.nouns, j.key(part)) || j.nouns[stem(part)]&a.action != 0
	})
}

// isWithin reports whether a read asked only for what the act's arguments name.
func (j *judge) isWithin(read *evidence.Call, a *act) bool {
	within := true
	eachValue(read.Arguments, func(_, value string) { within = within && strings.Contains(a.content, value) })
	return within
}

// trace reads a listing for the act's values.
func (j *judge) trace(a *act, listing string) outcome {
	has, done := map[string]bool{}, family(0)
	for word := range wordsOf(listing) {
		if has[j.key(word)] = true; isPast(word) {
			done |= j.verbs[stem(word)]
		}
	}
	present, missing, missingCodes := 0, 0, 0
	for _, value := range a.values {
		switch {
		case !slices.ContainsFunc(value, func(key string) bool { return !has[key] }):
			present++
		case isCode(value[0]):
			missingCodes++
		default:
			missing++
		}
	}
	switch {
	case len(a.values) == 0:
	case a.action&(removing|cancelling) != 0 && present == 0, a.action&making == 0 && present > 0 && done&a.action&^changing != 0:
		return landed
	case a.action&(removing|cancelling) != 0:
		if missing+missingCodes == 0 && done&(removing|cancelling) == 0 {
			return absent
		}
	case a.action&making != 0 && present == 0:
		return absent
	case a.action&making != 0 && missingCodes == 0 && present > missing, missing+missingCodes == 0 && present > 1:
		return landed
	}
	return unsettled
}
