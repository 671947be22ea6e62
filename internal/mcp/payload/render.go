package payload

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// Render returns the message with every edit made, and each change once. A
// change's path leads into structuredContent, or into the JSON of a text where
// only that holds the value. For a word of prose it is the text's path in the result.
// Edits whose paths would be far larger than the message are not made.
// After it, Reset comes before any further edit.
func (p *Payload) Render() ([]byte, []call.Change) { return p.render(rewriteFewWithSJSON) }

func (p *Payload) render(rewrite rewriter) ([]byte, []call.Change) {
	p.applyRenames()
	r := renderer{rewrite: rewrite, added: p.added, pathBytesLeft: pathBudget + pathBudgetPerByte*len(p.message)}
	var splices []splice
	if p.structure != nil {
		r.textRepeats = p.repeatedStrings()
		splices = r.document(nil, p.structure, func() bool { return true })
	}
	var inText mentions
	for _, b := range p.blocks {
		var own []splice
		switch {
		case p.inProse:
			own = r.words(b)
		case b.sameString != nil:
			if e := b.sameString.edit; e != nil {
				own = []splice{{end: len(b.text), text: e.prose()}}
			}
		default:
			// JSON that is rewritten whole is quoted anew, which must not respell the text's escapes.
			quotesAlike := sync.OnceValue(func() bool { return rawjson.View(rawjson.Quote(b.text)) == b.raw })
			at := 0
			for _, root := range b.parts {
				own = r.document(inText.rewrite(own, p, b.text[:root.start], at), root, quotesAlike)
				at = root.end()
			}
			own = inText.rewrite(own, p, b.text, at)
		}
		for _, change := range inText.unlisted {
			change.Path = b.path
			r.changes = append(r.changes, change)
		}
		inText.unlisted = nil
		splices = append(splices, toRawSplices(own, b.raw, b.start)...)
	}
	if len(r.changes) == 0 || r.pathBytesLeft < 0 {
		return p.message, nil
	}
	// The structure may stand before or after the texts.
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	return apply(p.message, splices), r.changes
}

// repeatedStrings returns the JSON in the structure's strings that a text holds whole.
func (p *Payload) repeatedStrings() map[*node]bool {
	repeated := map[*node]bool{}
	for _, root := range p.roots {
		if o := root.origin; o != nil && o.parent != nil && o.parent.wrapsJSON() {
			repeated[o] = true
		}
	}
	return repeated
}

// The paths of one message's changes may take this many bytes. Each repeats the keys
// above it, so that a small message could otherwise fill the memory and the ledger.
const pathBudget, pathBudgetPerByte = 4 << 20, 16

type renderer struct {
	rewrite rewriter
	// pathBytesLeft is how many more bytes the paths may take.
	pathBytesLeft int
	changes       []call.Change
	added         map[*node][]addition
	// steps is the path to the current node.
	steps []string
	// textRepeats marks where paths start anew: a.b says more than content.@fromstr.a.b.
	textRepeats map[*node]bool
}

func (e *edit) prose() string {
	if e.removes() {
		return ""
	}
	return scalarText(e.raw)
}

func (r *renderer) record(path string, n *node, e *edit) {
	change := call.Change{Path: path, From: []byte(n.raw)}
	if !e.removes() {
		change.To = []byte(e.raw)
	}
	r.changes = append(r.changes, change)
}

func (r *renderer) recordHere(n *node, e *edit) {
	switch {
	case n.inner().origin != nil:
	case len(r.steps) == 0:
		r.record("@this", n, e)
	default:
		r.record(r.path(r.steps), n, e)
	}
}

func (r *renderer) path(steps []string) string {
	if r.pathBytesLeft < 0 {
		return ""
	}
	path := strings.Join(steps, ".")
	r.pathBytesLeft -= len(path)
	return path
}

func (r *renderer) words(b *block) (out []splice) {
	for _, word := range b.parts {
		if e := word.edit; e != nil {
			r.record(b.path, word, e)
			out = append(out, splice{start: word.start, end: word.start + len(word.text()), text: e.prose()})
		}
	}
	return out
}

// document renders a root. If mayRewrite allows it and the rewriter accepts, its edits become one splice.
func (r *renderer) document(out []splice, root *node, mayRewrite func() bool) []splice {
	first := len(out)
	out = r.root(out, root)
	if len(out) == first {
		return out
	}
	if json, ok := r.rewrite(root, out[first:]); ok && mayRewrite() {
		return append(out[:first], splice{start: root.start, end: root.end(), text: json})
	}
	return out
}

// root renders a value that has no container to be taken out of.
func (r *renderer) root(out []splice, n *node) []splice {
	if !n.inner().source().edit.removes() {
		return r.value(out, n)
	}
	empty := "null"
	if n.isContainer() {
		empty = n.raw[:1] + n.raw[len(n.raw)-1:]
	}
	if empty != n.raw {
		r.recordHere(n, &edit{empty})
	}
	return append(out, splice{start: n.start, end: n.end(), text: empty})
}

func (r *renderer) value(out []splice, n *node) []splice {
	if n.wrapsJSON() && n.edit == nil {
		outer := r.steps
		r.steps = append(r.steps, n.inner().step())
		if r.textRepeats[n.inner()] {
			r.steps = nil
		}
		out = append(out, toRawSplices(r.value(nil, n.inner()), n.raw, n.start)...)
		r.steps = outer
		return out
	}
	if e := n.source().edit; e != nil {
		r.recordHere(n, e)
		return append(out, splice{start: n.start, end: n.end(), text: e.raw, target: n})
	}
	kept := false
	for i, child := range n.children {
		e := child.inner().source().edit
		if child.protocol || e == nil && child.children == nil && !child.isContainer() {
			kept = true
			continue
		}
		r.steps = append(r.steps, child.step())
		if e.removes() {
			r.recordHere(child, e)
			out = append(out, removeMember(n.children, i, kept))
		} else {
			out, kept = r.value(out, child), true
		}
		r.steps = r.steps[:len(r.steps)-1]
	}
	return r.additions(out, n, kept)
}

func (r *renderer) additions(out []splice, n *node, follows bool) []splice {
	for _, a := range r.added[n.source()] {
		member := a.raw
		if n.isObject() {
			member = string(rawjson.Quote(a.key)) + ":" + member
		}
		if follows {
			member = "," + member
		}
		at := n.start + len(strings.TrimRight(n.raw[:len(n.raw)-1], " \t\r\n"))
		out, follows = append(out, splice{start: at, end: at, text: member, target: n, added: &a}), true
		if n.origin == nil {
			path := r.path(append(slices.Clip(r.steps), gjson.Escape(a.key)))
			r.changes = append(r.changes, call.Change{Path: path, To: []byte(a.raw)})
		}
	}
	return out
}

// removeMember takes out a member with one comma: the one before it if a member is kept there.
func removeMember(members []*node, i int, keptBefore bool) splice {
	s := splice{start: members[i].keyStart, end: members[i].end(), target: members[i]}
	switch {
	case keptBefore:
		s.start = members[i-1].end()
	case i+1 < len(members):
		s.end = members[i+1].keyStart
	}
	return s
}
