package provenance

import (
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// A fit says how a value lies in a text.
type fit int

const (
	// exact is a whole word or a whole part of one.
	exact fit = iota
	// literal is a whole word with the same punctuation, as an address must be.
	literal
	// head and tail are the start and the end of something that may be longer.
	head
	tail
)

// An origin is what the records say of one value.
type origin struct {
	value string
	fit   fit
	// known is set if it has a source that no fault touched.
	known bool
	// fault is the last call to have shown it falsely before it was known.
	fault *evidence.Call
	// passedOn is set once the agent has sent the false value back, after which
	// the servers' word for it is only an echo.
	passedOn bool
	// inVain is set if a call that sent it back didn't commit.
	inVain bool
	// triedAs is the argument that it was in a call that didn't commit.
	triedAs string
	tried   bool
	// cutFrom is the last call whose truth has a longer word that starts with it.
	cutFrom *evidence.Call
	// first is the call that made it known, if one did.
	first *evidence.Call
}

// An index finds many values in one pass over a text. It is a trie of their keys.
type index struct {
	nodes []node
	root  [128]int32
}

type node struct {
	marks    []byte
	children []int32
	origins  []*origin
}

func newIndex() *index { return &index{nodes: make([]node, 1)} }

func (x *index) child(at int32, c byte) int32 {
	if at == 0 {
		return x.root[c]
	}
	for i, mark := range x.nodes[at].marks {
		if mark == c {
			return x.nodes[at].children[i]
		}
	}
	return 0
}

// add returns the origin of a value, to be filled in by search.
func (x *index) add(value string, f fit) *origin {
	const longest = 256
	key, at := keyOf(value), int32(0)
	if key == "" || len(key) > longest {
		return &origin{value: value, known: true}
	}
	for _, c := range []byte(key) {
		next := x.child(at, c)
		if next == 0 {
			next = int32(len(x.nodes)) //nolint:gosec // an answer has far fewer characters
			x.nodes = append(x.nodes, node{})
			if at == 0 {
				x.root[c] = next
			} else {
				x.nodes[at].marks, x.nodes[at].children = append(x.nodes[at].marks, c), append(x.nodes[at].children, next)
			}
		}
		at = next
	}
	for _, o := range x.nodes[at].origins {
		if o.fit == f && (f != literal || strings.EqualFold(o.value, value)) {
			return o
		}
	}
	o := &origin{value: value, fit: f}
	x.nodes[at].origins = append(x.nodes[at].origins, o)
	return o
}

// search reports each place where a value occurs, whatever its case and punctuation.
func (x *index) search(text string, found func(o *origin, start, end int)) {
	const widestGap = 3
	for start := range len(text) {
		if !names.IsAlphanumeric(text[start]) {
			continue
		}
		for at, end, gap := int32(0), start, 0; end < len(text) && gap <= widestGap; end++ {
			if !names.IsAlphanumeric(text[end]) {
				gap++
				continue
			}
			if at, gap = x.child(at, text[end]|0x20), 0; at == 0 {
				break
			}
			for _, o := range x.nodes[at].origins {
				found(o, start, end+1)
			}
		}
	}
}

// edges tells whether a place in a text parts two runs of letters or of digits,
// and whether it parts two words.
func edges(text string, inside, step int) (run, word bool) {
	outside := inside + step
	if outside < 0 || outside >= len(text) {
		return true, true
	}
	if names.IsAlphanumeric(text[outside]) {
		return names.IsDigit(text[outside]) != names.IsDigit(text[inside]), false
	}
	beyond := outside + step
	return true, strings.IndexByte(inWord, text[outside]) < 0 || beyond < 0 || beyond >= len(text) || !names.IsAlphanumeric(text[beyond])
}

// lies reports whether an occurrence is the value, and whether it is the start of a longer word.
func (o *origin) lies(text string, start, end int) (fits, cut bool) {
	opensRun, opensWord := edges(text, start, -1)
	closesRun, closesWord := edges(text, end-1, 1)
	// A short value could be met by chance across punctuation, as 1234 is in 12.34.
	if met := text[start:end]; only(o.value, digits) && len(o.value) < 7 && met != o.value && strings.ReplaceAll(met, ",", "") != o.value && o.fit != tail {
		return false, false
	}
	switch o.fit {
	case literal:
		return opensWord && (closesWord || text[end] == '.') && strings.EqualFold(text[start:end], o.value), opensWord && !closesWord
	case head:
		return opensRun, false
	case tail:
		return closesRun, false
	case exact:
	}
	// A small number is too often a piece of a date or an amount.
	if len(o.value) < 3 {
		return opensRun && closesWord, false
	}
	return opensRun && closesRun, opensWord && !closesWord
}

// learn takes in one occurrence. They come in the order of the run.
func (o *origin) learn(from source, key, text string, start, end int) {
	fits, cut := o.lies(text, start, end)
	if cut && from.standing == served && from.call != nil && isAltered(from.call) && !o.known {
		// It is true only if the fault left the rest of the word alone.
		o.cutFrom = from.call
		if fits {
			o.known, o.first = true, from.call
		}
		return
	}
	if fits {
		o.note(from, key, cut)
	}
}

// note takes in that a source has the value, if cut then as the start of a longer word.
func (o *origin) note(from source, key string, cut bool) {
	switch from.standing {
	case given:
		o.known, o.cutFrom = true, nil
	case sent:
		switch {
		case o.fault != nil && !o.known:
			o.passedOn, o.inVain = true, o.inVain || from.call.Effect != call.Committed
		case from.call.Effect == call.Committed:
			o.known, o.cutFrom = true, nil
		case !o.tried:
			o.tried, o.triedAs = true, key
		}
	case served:
		if !o.passedOn {
			if !o.known {
				o.first = from.call
			}
			o.known, o.cutFrom = true, nil
		}
	case altered:
		if from.call == o.cutFrom && !cut {
			o.known = false
		}
		if !o.known && !o.passedOn && (!o.tried || o.fault != nil) {
			o.fault = from.call
		}
	}
}

// locate finds the mentions' values and their pieces in the evidence.
func locate(mentions []*mention, h *evidence.History) {
	x := newIndex()
	for _, m := range mentions {
		f := exact
		switch {
		case m.form == email:
			f = literal
		case m.form == ending:
			f = tail
		case isHash(m.value), len(m.value) >= 7 && m.label().thing == "commit", strings.HasPrefix(m.after(), "..."), strings.HasPrefix(m.after(), "…"):
			f = head
		case strings.HasSuffix(m.before(), "..."), strings.HasSuffix(m.before(), "…"), strings.HasSuffix(m.before(), "*"), m.form == code && m.isEnding():
			f = tail
		}
		m.whole = x.add(m.sought(), f)
		if prefix := strings.TrimRight(m.value, digits+"-"); m.form == code && len(prefix) >= 2 && only(prefix, capitals) {
			m.prefix = x.add(prefix, literal)
		}
		for _, piece := range m.pieces() {
			if m.form == number {
				m.parts = append(m.parts, x.add(piece, tail))
			} else {
				m.parts = append(m.parts, x.add(piece, exact))
			}
		}
	}
	eachText(h, func(from source, key, text string) {
		x.search(text, func(o *origin, start, end int) { o.learn(from, key, text, start, end) })
	})
}
