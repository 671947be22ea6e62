package intent

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// A Match says how two writes compare.
type Match struct {
	// Same says whether they are one write: the same operation on the same target.
	Same Answer
	// Harmless says whether what the later repeats does no harm the second time.
	Harmless Answer
	// Unsure is set if what they have in common may not write at all.
	Unsure bool
}

// maxChanges bounds the pairs that two long scripts or bulk inserts make.
const maxChanges = 50

// Compare says whether the later of two writes repeats the earlier, in whole or
// in part, whatever the spacing, order, number format or wording.
func Compare(earlier, later Action) Match {
	if earlier.Tool == later.Tool && earlier.identity != nil && later.identity != nil {
		return Match{Same: yesIf(slices.Equal(earlier.identity, later.identity)), Harmless: later.Harmless(), Unsure: later.Writes != Yes}
	}
	if keysNameTwoThings(earlier, later) {
		return Match{}
	}
	best, all := Match{}, Yes
	for _, a := range earlier.Changes[:min(len(earlier.Changes), maxChanges)] {
		found := No
		for _, b := range later.Changes[:min(len(later.Changes), maxChanges)] {
			m := Match{pair{a, b, earlier.context, later.context}.same(), b.Harmless, a.Unsure || b.Unsure}
			if found = max(found, m.Same); m.Same != No && m.outweighs(best) {
				best = m
			}
		}
		all = min(all, found)
	}
	// Two scripts that begin with the same mkdir are not one.
	if best.Harmless == Yes {
		best.Same = all
	}
	return best
}

// keysNameTwoThings holds for keys such as order-7731 and order-7732, where the agent was given both orders.
func keysNameTwoThings(a, b Action) bool {
	hasOwn := func(key, other string) bool {
		const shortest = 3 // one or two digits count the tries
		return slices.ContainsFunc(names.Words(key), func(word string) bool {
			return len(word) >= shortest && !strings.Contains(strings.ToLower(other), word) && a.context.given(Stem(word))
		})
	}
	return hasOwn(a.Key, b.Key) && hasOwn(b.Key, a.Key)
}

// Rewords reports whether two writes are wholly one, so that a reply to either
// would do for the other. Unlike Compare, it allows no switch or argument more.
func Rewords(a, b Action) bool {
	switch {
	case a.Tool != b.Tool || len(a.Changes) == 0 || len(a.Changes) > maxChanges:
		return false
	case a.identity != nil && b.identity != nil:
		return slices.Equal(a.identity, b.identity)
	}
	return slices.EqualFunc(a.Changes, b.Changes, func(x, y Change) bool {
		ours, theirs := byName(x.Fields), byName(y.Fields)
		isExact := func(f Field) bool { return !f.isWording() }
		for name, fields := range ours {
			if len(fields) != len(theirs[name]) || slices.ContainsFunc(without(fields, theirs[name]), isExact) {
				return false
			}
		}
		return x.Operation == y.Operation && len(ours) == len(theirs) && pair{x, y, a.context, b.context}.same() == Yes
	})
}

func (m Match) outweighs(other Match) bool {
	switch {
	case other.Same == No:
		return true
	case m.Harmless != other.Harmless:
		return m.Harmless < other.Harmless
	case m.Same != other.Same:
		return m.Same > other.Same
	}
	return !m.Unsure
}

// A pair is two changes, each with what was known when it was asked for.
type pair struct {
	a, b               Change
	contextA, contextB Context
}

func (p pair) same() Answer {
	a, b := p.a.settledFields(p.contextA), p.b.settledFields(p.contextB)
	if p.a.Operation != p.b.Operation {
		return p.sameThroughAnotherTool(a, b)
	}
	groupsA, groupsB := byName(a), byName(b)
	same, anchored := Yes, false
	var restA, restB, wordsA, wordsB []Field
	for _, name := range slices.Sorted(maps.Keys(groupsA)) {
		fields, others := groupsA[name], groupsB[name]
		if others == nil {
			restA = append(restA, fields...)
			continue
		}
		targets, words := p.sameFields(fields, others)
		if same = min(same, targets); same == No || words == No && fields[0].isTitle() && !p.movesWords(fields, others) {
			return No
		}
		if words != Yes {
			wordsA, wordsB = append(wordsA, fields...), append(wordsB, others...)
		}
		anchored = anchored || words == Yes && fields[0].isTitle() || slices.ContainsFunc(fields, Field.isQuantity)
	}
	for _, name := range slices.Sorted(maps.Keys(groupsB)) {
		if groupsA[name] == nil {
			restB = append(restB, groupsB[name]...)
		}
	}
	if wordsA != nil {
		// Words move between a title and a body, so those in doubt are taken together.
		words := sameWording(wordingOf(wordsA, p.contextA), wordingOf(wordsB, p.contextB), len(wordsA) == 1 && wordsA[0].isTitle())
		// With the same title, amount or time, the rest of the words are only words.
		if words != Maybe || !anchored || p.contextA.asksForSeveral() || p.titlesAskedApart(wordsA, wordsB) {
			same = min(same, words)
		}
	}
	return min(same, p.sameRest(restA, restB, len(restA) < len(a)))
}

// titlesAskedApart reports whether each of two titles has a word of the user's that the other change lacks.
func (p pair) titlesAskedApart(a, b []Field) bool {
	hasOwn := func(fields []Field, context Context, other Change) bool {
		titles := slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return !f.isTitle() })
		_, own := wordingOf(titles, context).split(wordingOf(other.Fields, context))
		return own.given > 0
	}
	return hasOwn(a, p.contextA, p.b) && hasOwn(b, p.contextB, p.a)
}

// movesWords reports whether what the user's words gave each title stands somewhere in the other change.
func (p pair) movesWords(titleA, titleB []Field) bool {
	_, onlyA := wordingOf(titleA, p.contextA).split(wordingOf(p.b.Fields, p.contextB))
	_, onlyB := wordingOf(titleB, p.contextB).split(wordingOf(p.a.Fields, p.contextA))
	return p.contextA.HasPrompt && !p.contextA.asksForSeveral() && onlyA.given+onlyB.given+onlyA.facts+onlyB.facts == 0
}

func (c Context) asksForSeveral() bool {
	return slices.ContainsFunc([]string{"two", "twice", "three", "separate", "separately"}, func(word string) bool { return c.given(Stem(word)) })
}

// IsOneOfSeveral reports whether the user asked for several of something, so that a repeat may be meant.
func (a Action) IsOneOfSeveral() bool { return a.context.asksForSeveral() }

// sameRest compares the arguments that only one of the two has. On one side they
// are optional ones. On both, they are the same ones under other names, or else
// the two changes are to different parts of one thing.
func (p pair) sameRest(a, b []Field, sharesOthers bool) Answer {
	if len(a) == 0 || len(b) == 0 {
		return Yes
	}
	if targets, words := p.sameFields(a, b); min(targets, words) == Yes {
		return Yes
	}
	switch {
	case !sharesOthers || p.a.Verb == Set || p.a.Verb == Edit:
		return No
	case slices.ContainsFunc(a, Field.isTarget) && slices.ContainsFunc(b, Field.isTarget):
		return Maybe
	}
	return Yes
}

// settledFields leaves out what a retry changes without meaning anything by it.
// A call such as delete(uuid) says nothing else, so there the UUID is the point.
func (c Change) settledFields(context Context) []Field {
	fields := slices.DeleteFunc(slices.Clone(c.Fields), func(f Field) bool {
		isSwitch := (f.Text == "true" || f.Text == "false") && c.Verb != Set
		name := f.Name[strings.LastIndexByte(f.Name, '.')+1:]
		return isSwitch || f.isOption() && c.Verb != Set || context.isMadeUp(name, f.Text) || c.Verb == Create && context.isOwnLabel(f)
	})
	for i, f := range fields {
		if c.Verb == Create && f.Name == "range" { // rows are added to the sheet, wherever the range ends
			fields[i].Text = cmp.Or(strings.Split(f.Text, "!")[0], f.Text)
		}
	}
	if len(fields) == 0 && context.Given != nil {
		return slices.DeleteFunc(slices.Clone(c.Fields), func(f Field) bool { return !containsUUID(f.Text) })
	}
	return fields
}

// isOwnLabel reports whether a field is a serial that the agent chose for what it
// creates, as in "name": "export-1744361".
func (c Context) isOwnLabel(f Field) bool {
	isSerial := strings.ContainsAny(f.Text, "0123456789") && !isNumber(f.Text) && !strings.ContainsAny(f.Text, " @/.")
	return c.HasPrompt && isSerial && hasAny(f.lastName(), "client external reference name") && !c.givenValue(f.Text)
}

// isQuantity reports whether a field is an amount or a time, which two different writes seldom share.
func (f Field) isQuantity() bool {
	_, isTime := parseTime(f.Text)
	return isTime || isNumber(f.Text) && hasAny(f.lastName(), "amount cents total price quantity qty sum hours minutes")
}

func byName(fields []Field) map[string][]Field {
	groups := map[string][]Field{}
	for _, f := range fields {
		name := names.Fold(f.Name)
		if strings.Count(f.Text, "@") > 1 && f.isTarget() {
			for address := range strings.FieldsFuncSeq(f.Text, func(r rune) bool { return r == ',' || r == ';' }) {
				groups[name] = append(groups[name], Field{f.Name, strings.TrimSpace(address)})
			}
		} else {
			groups[name] = append(groups[name], f)
		}
	}
	return groups
}

// sameFields compares the values that two changes have under one name. A list
// that holds all of the other repeats it.
func (p pair) sameFields(a, b []Field) (targets, words Answer) {
	onlyA, onlyB := without(a, b), without(b, a)
	if len(onlyA) == 0 || len(onlyB) == 0 {
		return Yes, Yes
	}
	shapeA, shapeB := shapeOf(onlyA[0].Text), shapeOf(onlyB[0].Text)
	changesShape := len(a) == 1 && len(b) == 1 && shapeA != shapeB
	switch {
	case changesShape && (shapeA == timeShape || shapeB == timeShape):
		return Yes, Yes // "next Friday", and then its date
	case changesShape && p.contextB.Alike != nil && p.contextB.Alike(strings.TrimLeft(a[0].Text, "#@"), strings.TrimLeft(b[0].Text, "#@")):
		return Yes, Yes
	}
	isExact := func(f Field) bool { return !f.isWording() }
	if slices.ContainsFunc(onlyA, isExact) && slices.ContainsFunc(onlyB, isExact) {
		switch {
		case changesShape && (a[0].isTarget() || shapeA == codeShape && shapeB == wordShape || shapeA == wordShape && shapeB == codeShape): // a name, and then its id
			return Maybe, Yes
		case len(onlyA) < len(a) && a[0].isTarget() && a[0].Name != "operands": // some of the same recipients
			return Maybe, Yes
		}
		return No, Yes
	}
	words = sameWording(wordingOf(onlyA, p.contextA), wordingOf(onlyB, p.contextB), a[0].isTitle())
	if words == Maybe && len(onlyA) < len(a) {
		words = sameWording(wordingOf(a, p.contextA), wordingOf(b, p.contextB), a[0].isTitle())
	}
	return Yes, words
}

// without returns the fields that are left when each of the others has taken one with its value.
func without(fields, others []Field) []Field {
	left := map[string]int{}
	for _, other := range others {
		for _, form := range slices.Compact(formsOf(other.Text)) {
			left[form]++
		}
	}
	const fewPaths = 20
	return slices.DeleteFunc(slices.Clone(fields), func(f Field) bool {
		for _, form := range formsOf(f.Text) {
			if left[form] > 0 {
				left[form]--
				return true
			}
		}
		return len(others) <= fewPaths && slices.ContainsFunc(others, func(other Field) bool { return samePath(f.Text, other.Text) })
	})
}
