package intent

import (
	"slices"

	"github.com/toolfault/toolfault/internal/names"
)

// sameThroughAnotherTool holds where two tools of one sort are given the same
// text for the same target, as with append_file and >>.
func (p pair) sameThroughAnotherTool(a, b []Field) Answer {
	isMessage := func(c Change) bool {
		return c.Verb == Send || c.Verb == Create && hasAny(names.LetterWords(c.Operation), "comment message")
	}
	if p.isCarriedOver(a, b) {
		return Yes
	}
	if p.a.Verb != p.b.Verb && (!isMessage(p.a) || !isMessage(p.b)) || p.a.Verb == Other {
		return No
	}
	notTarget := func(f Field) bool { return !f.isTarget() || f.isWording() }
	targetsA, targetsB := slices.DeleteFunc(slices.Clone(a), notTarget), slices.DeleteFunc(slices.Clone(b), notTarget)
	if len(without(targetsA, b)) > 0 && len(without(targetsB, a)) > 0 {
		return No
	}
	notWording := func(f Field) bool { return !f.isWording() }
	wordsA, wordsB := wordingOf(slices.DeleteFunc(a, notWording), p.contextA), wordingOf(slices.DeleteFunc(b, notWording), p.contextB)
	if shared, _ := wordsA.split(wordsB); shared.all < 2 || sameWording(wordsA, wordsB, true) != Yes {
		return No
	}
	// A draft and a message, or an issue and a card, are not the same sort of thing.
	nounsA := slices.DeleteFunc(names.LetterWords(p.a.Operation), mayWrite)
	nounsB := slices.DeleteFunc(names.LetterWords(p.b.Operation), mayWrite)
	if len(nounsA) == 0 || len(nounsB) == 0 || Stem(nounsA[len(nounsA)-1]) == Stem(nounsB[len(nounsB)-1]) {
		return Yes
	}
	return Maybe
}

// isCarriedOver reports whether a tool for the same things is given every value of a
// write that adds something, as with create_record and create_records.
func (p pair) isCarriedOver(a, b []Field) bool {
	things := func(c Change) (stems []string) {
		for _, word := range slices.DeleteFunc(names.LetterWords(c.Operation), mayWrite) {
			stems = append(stems, Stem(word))
		}
		return stems
	}
	const fewestValues = 2
	a = slices.DeleteFunc(slices.Clone(a), func(f Field) bool { return f.Text == "true" || f.Text == "false" })
	thingsA, thingsB := things(p.a), things(p.b)
	hasOtherThing := slices.ContainsFunc(thingsB, func(thing string) bool { return !slices.Contains(thingsA, thing) })
	return p.a.Harmless == No && p.b.Harmless == No && (p.a.Verb == p.b.Verb || p.b.Verb == Set) && p.a.Verb != Other &&
		len(thingsB) > 0 && !hasOtherThing && len(a) >= fewestValues && len(without(a, b)) == 0
}
