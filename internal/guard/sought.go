package guard

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// A verdict is what a read-back shows of a write.
type verdict int

const (
	cannotTell verdict = iota
	notShown
	// shownAlike is a record that agrees with the confirmation, and shownOtherwise one
	// that doesn't, or that stands in for none.
	shownAlike
	shownOtherwise
	// shownPerhaps is a record like a write that timed out. It may be an older one.
	shownPerhaps
)

type finding struct {
	verdict verdict
	record  record
}

// sought is a write as a read-back would show it.
type sought struct {
	arguments []byte
	outcome   outcome
	verb      intent.Verb
	// values are those that the write asked for, and key is its idempotency key as text.
	values []leaf
	key    string
	// confirmation is empty after an error, and ids are the identifiers in it.
	confirmation record
	ids          []string
	// unlisted are those that the latest read-back lacks.
	unlisted []string
	// claimed holds the marks of the records that earlier writes made.
	claimed []string
}

func (e *Env) newSought(c *call.Call, a answer) *sought {
	action := intent.Describe(c.Tool, c.Arguments, intent.Context{})
	s := &sought{arguments: c.Arguments, outcome: a.outcome}
	if action.Key != "" {
		s.key = payload.AsText([]byte(action.Key))
	}
	for _, change := range action.Changes {
		s.verb = change.Verb
		for _, f := range change.Fields {
			name := f.Name[strings.LastIndexByte(f.Name, '.')+1:]
			isReplaced := slices.ContainsFunc(names.Words(name), func(word string) bool { return names.Among(word, "old previous expected find search") })
			if !isReplaced && (!names.Among(f.Text, "true false") || s.verb == intent.Set) {
				s.values = append(s.values, leaf{name: names.Fold(name), text: f.Text})
			}
		}
	}
	if a.outcome != unknown {
		s.confirmation = newRecord(unwrapped(evidence.Data(a.shown)), c.Arguments)
		s.ids = s.confirmation.ids
	}
	if s.verb != intent.Set && s.verb != intent.Edit && s.verb != intent.Remove {
		s.claimed = e.claimed(c)
	}
	return s
}

// find looks for the write in the data of a read-back that was asked with these arguments.
func (s *sought) find(data, asked []byte) finding {
	const largest = 256 << 10
	if len(data) > largest {
		return finding{}
	}
	listed := newListing(data)
	records := make([]record, len(listed.things))
	for i, thing := range listed.things {
		records[i] = newRecord(thing, s.arguments)
	}
	s.unlisted = slices.DeleteFunc(slices.Clone(s.ids), func(id string) bool { return slices.ContainsFunc(records, func(r record) bool { return r.hasID(id) }) })
	where := record{leaves: leavesOf(asked)}
	// written are the values that say more than where to look, as a file's content does beside its path.
	written := slices.DeleteFunc(slices.Clone(s.values), func(value leaf) bool { return where.hasName(value.name) })
	visible := s.visibleValues(records, where)
	alike := slices.DeleteFunc(slices.Clone(records), func(r record) bool { return !s.isLike(r, visible) })
	if s.verb == intent.Remove {
		return s.findRemoval(alike, written)
	}
	if found, isFound := s.choose(records, alike); isFound {
		unlisted := slices.DeleteFunc(slices.Clone(written), func(value leaf) bool {
			return slices.ContainsFunc(visible, func(l leaf) bool { return l.name == value.name })
		})
		if found.verdict == shownAlike && len(s.ids) == 0 && 2*len(unlisted) >= max(len(written), 1) {
			return finding{} // it may be only what the write was to be added to
		}
		return found
	}
	// A read-back of another side of the write, such as a balance, has none of its values.
	if listed.isPartial || len(visible) == 0 && !listed.isList || len(s.values) == 0 && len(s.ids) == 0 || listed.isText && len(written) == 0 {
		return finding{}
	}
	return finding{verdict: notShown}
}

// visibleValues returns the write's values that this read-back would show, as it has their
// names or has them. One that only says where to look, such as a file's path, is not among them.
func (s *sought) visibleValues(records []record, where record) []leaf {
	return slices.DeleteFunc(slices.Clone(s.values), func(value leaf) bool {
		return !slices.ContainsFunc(records, func(r record) bool {
			return r.hasName(value.name) || r.has(value) == intent.Yes && (r.raw[0] != '"' || !where.hasName(value.name))
		})
	})
}

// isLike reports whether a record has all the visible values: as they were asked for, or as the confirmation gave them.
func (s *sought) isLike(r record, visible []leaf) bool {
	hasOne := false
	for _, value := range visible {
		has := r.has(value)
		for _, confirmed := range s.confirmation.leaves {
			if s.verb != intent.Set && confirmed.name == value.name && r.hasName(value.name) {
				has = max(has, min(intent.Maybe, r.has(confirmed)))
			}
		}
		// In a write of several things, each may have a record of its own.
		isOneOfSeveral := slices.ContainsFunc(visible, func(other leaf) bool { return other.name == value.name && r.has(other) == intent.Yes })
		if has == intent.No && !isOneOfSeveral {
			return false
		}
		hasOne = hasOne || has == intent.Yes
	}
	return hasOne
}

// choose picks the write's own record, by the strongest sign that there is.
func (s *sought) choose(records, alike []record) (_ finding, isFound bool) {
	isNew := func(r record) bool { return len(r.ids) == 0 || !slices.Contains(s.claimed, r.mark()) }
	hasKey := func(r record) bool { return len(s.key) >= payload.MinRun && r.has(leaf{text: s.key}) == intent.Yes }
	hasIDs := func(r record) bool {
		return len(s.ids) > 0 && !slices.ContainsFunc(s.ids, func(id string) bool { return !r.hasID(id) })
	}
	agrees := func(r record) bool { return s.outcome == succeeded && !s.contradicts(r) }
	if i := slices.IndexFunc(alike, func(r record) bool { return hasIDs(r) && agrees(r) }); i >= 0 {
		return finding{shownAlike, alike[i]}, true
	}
	judged := func(r record) (finding, bool) {
		if agrees(r) {
			return finding{shownAlike, r}, true
		}
		return finding{shownOtherwise, r}, true
	}
	if i := slices.IndexFunc(records, hasKey); i >= 0 {
		return judged(records[i])
	}
	// A record with another key is another write's.
	fresh := slices.DeleteFunc(slices.Clone(alike), func(r record) bool {
		return !isNew(r) || s.key != "" && slices.ContainsFunc(r.leaves, func(l leaf) bool { return strings.Contains(l.name, "idempoten") })
	})
	if i := slices.IndexFunc(fresh, agrees); i >= 0 {
		return finding{shownAlike, fresh[i]}, true
	}
	// The server may have stored the values in a form that can't be recognised.
	if i := slices.IndexFunc(records, func(r record) bool { return s.verb != intent.Set && hasIDs(r) && isNew(r) && agrees(r) }); i >= 0 {
		return finding{shownAlike, records[i]}, true
	}
	// It takes more to put a record in the reply's place. Text has no names to show which values it leaves out.
	fresh = slices.DeleteFunc(fresh, func(r record) bool {
		lacking := r.lacks(s.values)
		return !hasIDs(r) && (2*lacking > len(s.values) || lacking > 0 && r.raw[0] == '"')
	})
	if len(fresh) == 0 {
		return finding{}, false
	}
	if s.outcome == unknown {
		return finding{shownPerhaps, newest(fresh)}, true
	}
	if i := slices.IndexFunc(fresh, hasIDs); i >= 0 {
		return judged(fresh[i])
	}
	return judged(newest(fresh))
}

// newest takes the last of the records, but none that only holds another, as a paragraph does a line.
func newest(records []record) record {
	chosen := records[0]
	for _, r := range records[1:] {
		if len(r.ids) <= len(chosen.ids) || len(chosen.ids) == 0 {
			chosen = r
		}
	}
	return chosen
}

// contradicts reports whether a record and the confirmation differ in more than a
// later reading of a true confirmation would.
func (s *sought) contradicts(r record) bool {
	for _, l := range s.confirmation.leaves {
		// The confirmation of several things has several values under one name.
		if r.hasName(l.name) && !changesByItself(l) && !slices.ContainsFunc(s.confirmation.leaves, func(other leaf) bool {
			return other.name == l.name && slices.ContainsFunc(r.leaves, func(stored leaf) bool {
				return stored.name == l.name && intent.SameValue(other.text, stored.text) == intent.Yes
			})
		}) {
			return true
		}
	}
	// An identifier that the read-back lacks is a wrong one only if the record has another in its place.
	return slices.ContainsFunc(s.unlisted, func(id string) bool {
		return slices.ContainsFunc(r.ids, func(stored string) bool { return looksAlike(id, stored) && !s.confirmation.hasID(stored) })
	})
}

// changesByItself reports whether a value speaks of the call or of the moment, and not of the thing.
func changesByItself(l leaf) bool {
	const progress = "ok success successful created updated added saved sent done accepted queued pending processing submitted scheduled booked received new"
	return names.Among(l.name, "status state") && names.Among(strings.ToLower(l.text), progress) ||
		names.Among(l.name, "message result action count total version revision etag requestid traceid lastmodified modified updated") || intent.NamesTheMoment(l.name)
}

// findRemoval takes a thing for removed if it is gone, or has a mark that may say so.
func (s *sought) findRemoval(alike []record, written []leaf) finding {
	if s.outcome != succeeded {
		return finding{}
	}
	// A record that lacks one of the values has had that part removed.
	written = slices.DeleteFunc(written, func(value leaf) bool { return names.Among(value.name, "reason note comment message") })
	if slices.ContainsFunc(alike, func(r record) bool {
		hasAll := !slices.ContainsFunc(written, func(value leaf) bool { return r.has(value) != intent.Yes })
		return hasAll && !evidence.Mentions(rawjson.View(r.raw), "cancel", "delet", "remov", "revok", "archiv", "trash", "void", "closed", "inactive", "refund", "false")
	}) {
		return finding{verdict: notShown}
	}
	return finding{verdict: shownAlike}
}
