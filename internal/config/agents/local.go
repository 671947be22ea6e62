package agents

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/toolfault/toolfault/internal/config/edit"
)

// homePlaceholder stands in for a "~" that the editor expands only in a command.
const homePlaceholder = "${userHome}"

// wrapLocal puts the shim in front of an entry's command.
func (e entry) wrapLocal(s Shim) error {
	holder, program, args := e.commandKeys()
	ed := holder.edit(undoNote{})
	command := ed.get(program)
	if program == args {
		command = command.Items[0]
	}
	words, err := e.split(command.Text)
	if err != nil {
		return err
	}
	moved := []string{ed.movable(command)}
	if len(words) > 1 || words[0] != command.Text {
		if _, wrapped := parseShim(words); wrapped {
			return errors.New("its command already runs the shim; move the arguments to \"args\" to have it managed")
		}
		moved, ed.note["words"] = quoteAll(words), strconv.Itoa(len(words))
	}
	if program == args {
		shim := quoteAll(slices.Concat([]string{s.Program}, s.args(e.shimName()), ed.note.flag(), []string{"--"}))
		if ed.note.has("words") {
			ed.replaceFirst(args, 1, slices.Concat(shim, moved)...)
		} else {
			ed.replaceFirst(args, 0, shim...)
		}
		return ed.err
	}
	if e.expandsTilde() && startsAtHome(words[0]) {
		moved[0], ed.note["tilde"] = strings.Replace(moved[0], "~", homePlaceholder, 1), ""
	}
	list := ed.get(args)
	if list == nil {
		ed.note["no-args"] = ""
	} else if isNull(list) {
		ed.note["null-args"] = list.Literal
	}
	literals := slices.Concat(quoteAll(slices.Concat(s.args(e.shimName()), ed.note.flag(), []string{"--"})), moved)
	ed.set(edit.Quote(s.Program), program)
	switch {
	case list == nil:
		ed.insert(program, args, ed.List(literals...))
	case isNull(list):
		ed.set(ed.List(literals...), args)
	default:
		ed.replaceFirst(args, 0, literals...)
	}
	return ed.err
}

// rewrap gives a wrapped entry another program and other flags.
func (e entry) rewrap(s Shim, line shimLine, name string) error {
	holder, program, args := e.commandKeys()
	ed := holder.edit(nil)
	words := line.with(s, name)
	if program == args {
		ed.replaceFirst(args, line.length, quoteAll(words)...)
		return ed.err
	}
	ed.set(edit.Quote(s.Program), program)
	ed.replaceFirst(args, line.length-1, quoteAll(words[1:])...)
	return ed.err
}

func (e entry) unwrapLocal(line shimLine) error {
	holder, program, args := e.commandKeys()
	ed := holder.edit(parseUndoNote(line.value("--undo")))
	command, count := *ed.get(args).Items[line.length-1], 1
	if n, err := strconv.Atoi(ed.note["words"]); err == nil && n > 0 {
		count = min(n, len(line.original))
		joined := joinWords(line.original[:count])
		command = edit.Node{Text: joined, Literal: edit.Quote(joined)}
	}
	if program == args {
		if ed.note.has("words") {
			ed.replaceFirst(args, line.length+count, command.Literal)
		} else {
			ed.replaceFirst(args, line.length)
		}
		return ed.err
	}
	if ed.note.has("tilde") && strings.HasPrefix(command.Text, homePlaceholder) {
		command.Text = strings.Replace(command.Text, homePlaceholder, "~", 1)
		command.Literal = strings.Replace(command.Literal, homePlaceholder, "~", 1)
	}
	ed.moveBack(&command, program)
	switch nothingLeft := count == len(line.original); {
	case nothingLeft && ed.note.has("no-args"):
		ed.remove(args)
	case nothingLeft && ed.note.has("null-args"):
		ed.set(ed.note["null-args"], args)
	default:
		ed.replaceFirst(args, line.length-1+count)
	}
	return ed.err
}

func joinWords(words []string) string {
	words = slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.Contains(word, " ") {
			words[i] = `"` + word + `"`
		}
	}
	return strings.Join(words, " ")
}
