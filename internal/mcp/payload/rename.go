package payload

import (
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// MinRun is the length from which a renamed word is followed into longer words,
// as QX7P2M is into ticket-QX7P2M.pdf.
const MinRun = 5

// A renaming holds the new words by the canonical form of the old.
type renaming map[string]*rename

type rename struct {
	to string
	// inJSON is set once a change of a JSON value accounts for the word.
	inJSON bool
}

// Rename changes a word wherever it stands: as a value, inside a string, or in
// prose. Of JSON numbers, it changes only those too long to be equal by chance.
func (p *Payload) Rename(word, to string) {
	if p.renamed == nil {
		p.renamed = renaming{}
	}
	p.renamed[Canonical(word)] = &rename{to: to}
}

// Reset takes back every edit.
func (p *Payload) Reset() {
	p.renamed, p.added = nil, nil
	var undo func(n *node)
	undo = func(n *node) {
		n.edit = nil
		for _, child := range n.children {
			undo(child)
		}
	}
	for _, root := range p.roots {
		undo(root)
	}
}

// Prose returns the text that stands beside the JSON of a result, and so in none of its values.
func (p *Payload) Prose() (texts []string) {
	for _, b := range p.blocks {
		if p.inProse || b.sameString != nil {
			continue
		}
		at := 0
		for _, root := range b.parts {
			texts, at = append(texts, b.text[at:root.start]), root.end()
		}
		texts = append(texts, b.text[at:])
	}
	return texts
}

// word returns what becomes of a word, and calls used with each rename in it.
func (r renaming) word(word string, used func(*rename)) string {
	if len(r) == 0 {
		return word
	}
	_, isNumber := asNumber(word)
	if found := r[Canonical(word)]; found != nil {
		used(found)
		if isNumber {
			return spellLike(word, found.to)
		}
		return found.to
	}
	if isNumber {
		return word
	}
	return substitute(word, Runs(word), func(run string) string {
		if len(run) < MinRun || len(run) == len(word) {
			return run
		}
		return r.word(run, used)
	})
}

// spellLike writes a number with the commas and at least the decimals of another.
func spellLike(model, word string) string {
	number, ok := asNumber(word)
	if !ok || strings.ContainsAny(model+number, "eE") {
		return word
	}
	whole, fraction, _ := strings.Cut(number, ".")
	_, decimals, _ := strings.Cut(model, ".")
	for at := len(whole) - 3; strings.Contains(model, ",") && at > 0 && names.IsDigit(whole[at-1]); at -= 3 {
		whole = whole[:at] + "," + whole[at:]
	}
	fraction = strings.TrimRight(fraction, "0")
	fraction += strings.Repeat("0", max(0, len(decimals)-len(fraction)))
	if fraction == "" {
		return whole
	}
	return whole + "." + fraction
}

// applyRenames turns renames into edits, and makes the strings that quote an edited identifier follow it.
func (p *Payload) applyRenames() {
	quoted := p.editedIdentifiers()
	if len(p.renamed)+len(quoted) == 0 {
		return
	}
	used := func(r *rename) { r.inJSON = true }
	p.eachScalar(func(n *node) {
		switch {
		case n.isNumber() && len(p.renamed) > 0:
			if r := p.renamed[canonicalNumber(n.raw)]; r != nil && n.edit != nil {
				used(r)
			} else if to, ok := asNumber(p.renamed.word(n.raw, func(*rename) {})); r != nil && ok && isDistinctive(n) {
				n.edit, r.inJSON = &edit{to}, true
			}
		case n.isString() && n.edit == nil:
			text := n.text()
			n.setText(text, Reword(text, func(word string) string {
				if other := p.renamed.word(word, used); other != word {
					return other
				}
				return quoted.word(word, used)
			}))
		case n.isString() && len(p.renamed) > 0 && strings.HasPrefix(n.edit.raw, `"`):
			text := n.edit.prose()
			n.setText(text, Reword(text, func(word string) string { return p.renamed.word(word, used) }))
		}
	})
}

func (n *node) setText(old, text string) {
	if text != old {
		n.edit = &edit{string(rawjson.Quote(text))}
	}
}

// editedIdentifiers returns the identifiers that were edited, except those that another field
// still holds, since a string that quotes one may mean that field.
func (p *Payload) editedIdentifiers() renaming {
	if p.bare || p.inProse {
		return nil
	}
	const minIdentifier = 4
	edited := renaming{}
	word := func(n *node) string { return strings.TrimPrefix(n.text(), "#") }
	p.eachScalar(func(n *node) {
		if n.edit == nil || !n.isString() && !n.isNumber() {
			return
		}
		w := word(n)
		if len(w) < minIdentifier || wordEnd(w, 0) < len(w) || p.renamed[Canonical(w)] != nil {
			return
		}
		if _, isNumber := asNumber(w); NamesIdentifier(n.name()) || !isNumber && strings.ContainsAny(w, "0123456789@") {
			edited[Canonical(w)] = &rename{to: strings.TrimPrefix(n.edit.prose(), "#")}
		}
	})
	if len(edited) > 0 {
		p.eachScalar(func(n *node) {
			if n.edit == nil {
				delete(edited, Canonical(word(n)))
			}
		})
	}
	return edited
}

// eachScalar visits the scalars that are no copies.
func (p *Payload) eachScalar(visit func(*node)) {
	for _, root := range p.roots {
		root.walk(func(n *node) bool {
			if n.origin == nil && !n.isContainer() {
				visit(n)
			}
			return n.origin == nil
		})
	}
}
