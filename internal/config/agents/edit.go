package agents

import (
	"strings"

	"github.com/toolfault/toolfault/internal/config/edit"
)

// A fileEdit is a series of changes to one entry. After the first that fails, the rest do nothing.
// Paths are relative to the entry.
type fileEdit struct {
	entry
	*edit.Document
	note undoNote
	err  error
}

func (e entry) edit(n undoNote) *fileEdit { return &fileEdit{entry: e, Document: e.file.doc, note: n} }

func (e *fileEdit) try(change func() error) {
	if e.err == nil {
		e.err = change()
	}
}

func (e *fileEdit) set(literal string, path ...string) {
	e.try(func() error { return e.SetValue(e.at(path...), literal) })
}

func (e *fileEdit) remove(path ...string) {
	e.try(func() error { return e.Remove(e.at(path...)) })
}

func (e *fileEdit) insert(after, key, literal string, object ...string) {
	e.try(func() error { return e.InsertAfter(e.at(object...), after, key, literal) })
}

// rename keeps the key's quotes, so that renaming it back restores them.
func (e *fileEdit) rename(to string, path ...string) {
	e.try(func() error { return e.RenameKey(e.at(path...), quotedLike(e.KeyLiteral(e.at(path...)), to)) })
}

// replaceFirst puts literals in place of the first n items of a list.
func (e *fileEdit) replaceFirst(list string, n int, literals ...string) {
	e.try(func() error { return e.DropFirst(e.at(list), n) })
	e.try(func() error { return e.Prepend(e.at(list), literals...) })
}

func quoteAll(words []string) (literals []string) {
	for _, word := range words {
		literals = append(literals, edit.Quote(word))
	}
	return literals
}

func quotedLike(literal, word string) string {
	if isQuoted(literal) {
		return literal[:1] + word + literal[:1]
	}
	return word
}

func isQuoted(literal string) bool { return strings.IndexAny(literal, `"'`) == 0 }

// movable returns a string's literal in a form that is valid in any position. A plain YAML scalar may
// not be valid between brackets.
func (e *fileEdit) movable(n *edit.Node) string {
	if isQuoted(n.Literal) || n.Literal == n.Text && !strings.ContainsAny(n.Literal, ",[]{}:#?") {
		return n.Literal
	}
	e.note["plain"] = ""
	return edit.Quote(n.Text)
}

// moveBack undoes movable, even if the value has been edited since.
func (e *fileEdit) moveBack(n *edit.Node, key string) {
	literal := n.Literal
	if e.note.has("plain") && e.Format() == edit.YAML {
		literal = n.Text
	}
	if e.err == nil && (e.SetValue(e.at(key), literal) != nil || !isString(e.get(key)) || e.text(key) != n.Text) {
		e.set(edit.Quote(n.Text), key)
	}
}

// setAside moves a member, which must hold no secret, into the undo note.
func (e *fileEdit) setAside(key string) {
	previous := ""
	for _, k := range keys(e.get()) {
		if k == key {
			e.note[key], e.note[key+"-after"] = e.get(key).Literal, previous
			e.remove(key)
		}
		previous = k
	}
}

func (e *fileEdit) putBack(key string) {
	if e.note[key] == "" || e.get(key) != nil {
		return
	}
	after := e.note[key+"-after"]
	if e.get(after) == nil {
		after = ""
	}
	e.insert(after, key, e.note[key])
}
