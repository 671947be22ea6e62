package guard

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/runstate"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/ledger"
)

// A record is one thing in a result: a JSON object, or a line or paragraph of text as a JSON string.
type record struct {
	raw    []byte
	leaves []leaf
	// ids are the identifiers in it that the write's arguments don't have.
	ids []string
}

// A leaf is a string, a number or a boolean, under the folded name of its nearest key.
type leaf struct {
	name, text string
	raw        []byte
}

func newRecord(raw, arguments []byte) record {
	result := rawjson.WithField(nil, "structuredContent", raw)
	return record{raw: raw, leaves: leavesOf(raw), ids: evidence.Issued(&ledger.Message{Result: result}, arguments)}
}

const markLength = 16

// mark tells a record from others, and holds none of its values.
func (r record) mark() string { return runstate.Digest(strings.Join(r.ids, " "))[:markLength] }

func leavesOf(raw []byte) (leaves []leaf) {
	if rawjson.Valid(raw) {
		rawjson.Walk(raw, nil, func(name string, value []byte) {
			if string(value) != "null" {
				leaves = append(leaves, leaf{names.Fold(name), payload.AsText(value), value})
			}
		})
	}
	return leaves
}

// unwrapped returns what a server wrapped in an object of one string, as Python's does with any plain result.
func unwrapped(data []byte) []byte {
	var values [][]byte
	rawjson.Members(data, func(name string, value []byte) {
		if values = append(values, value); !names.Among(name, "result content text output") {
			values = append(values, nil)
		}
	})
	if data[0] != '{' || len(values) != 1 {
		return data
	}
	if inner := wire.Trim([]byte(rawjson.Text(values[0]))); rawjson.Valid(inner) && (inner[0] == '{' || inner[0] == '[') {
		return inner
	}
	return values[0]
}

// A listing is what a read-back returned.
type listing struct {
	// things are its records, the innermost first.
	things [][]byte
	// isList is set if it is or has a list of things, and so could show that one is lacking.
	isList bool
	// isPartial is set if it says that there is more.
	isPartial bool
	isText    bool
}

func newListing(data []byte) (l listing) {
	if data = unwrapped(data); data[0] != '"' {
		l.add(data, 0)
		return l
	}
	text := rawjson.Text(data)
	for _, part := range slices.Concat(strings.Split(text, "\n"), strings.Split(text, "\n\n")) {
		l.things = append(l.things, rawjson.Quote(part))
	}
	l.things, l.isList, l.isText = append(l.things, data), true, true
	return l
}

// add reports whether a value holds a list of objects.
func (l *listing) add(value []byte, depth int) (holdsList bool) {
	const deepest = 8
	if value[0] != '{' && value[0] != '[' || depth > deepest {
		return false
	}
	members, objects := 0, 0
	rawjson.Members(value, func(name string, member []byte) {
		if members++; member[0] == '{' {
			objects++
		} else if value[0] == '[' && depth <= 1 {
			l.things = append(l.things, member)
		}
		isPaging := names.Among(names.Fold(name), "hasmore hasnextpage nextcursor nextpage nextpagetoken nexttoken next truncated")
		l.isPartial = l.isPartial || isPaging && !names.Among(string(member), `null false "" 0`)
		holdsList = l.add(member, depth+1) || holdsList
	})
	// An object of nothing but objects is a list by id.
	if value[0] == '[' || objects == members && (members > 1 || depth <= 1) {
		l.isList = l.isList || depth <= 1 || objects > 0
		return holdsList || objects > 0
	}
	if !holdsList || depth > 0 {
		l.things = append(l.things, value)
	} else {
		// The top of a listing is a thing too, but not one that has the values of all in it.
		var own []rawjson.Member
		rawjson.Members(value, func(name string, member []byte) {
			if member[0] != '{' && member[0] != '[' {
				own = append(own, rawjson.Member{Key: name, Value: member})
			}
		})
		l.things = append(l.things, rawjson.Object(own))
	}
	return holdsList
}

// has says whether a record has a value: under any name, or within a text. It says
// Maybe if it may have it in another form under the same name.
func (r record) has(value leaf) (found intent.Answer) {
	for _, l := range r.leaves {
		same := intent.SameValue(value.text, l.text)
		if same == intent.Yes || containsWords(l.text, value.text) {
			return intent.Yes
		} else if l.name == value.name {
			found = max(found, same)
		}
	}
	return found
}

func (r record) lacks(values []leaf) (count int) {
	for _, value := range values {
		if r.has(value) == intent.No {
			count++
		}
	}
	return count
}

func (r record) hasID(id string) bool { return r.has(leaf{text: id}) == intent.Yes }

func (r record) hasName(name string) bool {
	return name != "" && slices.ContainsFunc(r.leaves, func(l leaf) bool { return l.name == name })
}

func containsWords(text, part string) bool {
	spaced := func(text string) string {
		joined := []byte{' '}
		for _, word := range payload.Words(strings.ToLower(text)) {
			joined = append(append(joined, payload.Canonical(word)...), ' ')
		}
		return string(joined)
	}
	return len(text) > len(part) && spaced(part) != " " && strings.Contains(spaced(text), spaced(part))
}

// overlay returns a confirmation with the record's values in place of its own. An
// identifier that the record lacks gives way to the record's of the same length.
func overlay(confirmation []byte, r record) []byte {
	result, hasNested := confirmation, false
	own := newRecord(confirmation, r.raw)
	rawjson.Members(confirmation, func(name string, value []byte) {
		text := payload.AsText(value)
		switch {
		case rawjson.Field(r.raw, name) != nil:
		case value[0] == '{' && slices.ContainsFunc(leavesOf(value), func(l leaf) bool { return r.hasName(l.name) }):
			result, hasNested = rawjson.WithField(result, name, overlay(value, r)), true
		case value[0] != '{' && value[0] != '[':
			text = payload.Reword(text, func(word string) string {
				if i := slices.IndexFunc(r.ids, func(id string) bool { return looksAlike(id, word) }); i >= 0 && slices.Contains(own.ids, word) {
					return r.ids[i]
				}
				return word
			})
			if value[0] == '"' || !rawjson.IsScalar(text) {
				text = string(rawjson.Quote(text))
			}
			result = rawjson.WithField(result, name, []byte(text))
		}
	})
	rawjson.Members(r.raw, func(name string, value []byte) {
		if !hasNested || rawjson.Field(confirmation, name) != nil {
			result = rawjson.WithField(result, name, value)
		}
	})
	return result
}

// looksAlike reports whether two identifiers may be of one series.
func looksAlike(a, b string) bool {
	series := func(id string) (prefix string, isNumber bool) {
		at := strings.LastIndexAny(id[:min(len(id), len("prefix-"))], "-_")
		return id[:at+1], strings.Trim(id[at+1:], "#0123456789") == ""
	}
	prefixA, numberA := series(a)
	prefixB, numberB := series(b)
	return prefixA == prefixB && (len(a) == len(b) || numberA && numberB)
}
