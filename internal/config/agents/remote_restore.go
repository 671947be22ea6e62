package agents

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/config/edit"
)

// unwrapRemote undoes wrapRemote. It reads the current flags and environment, so that a URL or token
// that has been changed since is kept.
func (e entry) unwrapRemote(line shimLine) error {
	ed := e.edit(parseUndoNote(line.value("--undo")))
	variable := line.value("--url-env")
	address := e.get(e.env, variable)
	if !isString(address) {
		return errors.New("it runs the shim, but holds no command or URL of its own to go back to")
	}
	if _, program, list := e.commandKeys(); program != list {
		ed.remove(list)
	}
	ed.moveBack(address, e.command)
	ed.restoreHeaders(line, variable)
	if e.name == codex {
		ed.try(func() error { return e.checkNoLocalSettings(line) })
		ed.restoreBearer(line.value("--bearer-env"))
	}
	ed.rename(cmp.Or(ed.note["url"], e.urls[len(e.urls)-1]), e.command)
	if kind := e.get("type"); kind != nil && ed.note["type"] != "" {
		ed.set(quotedLike(kind.Literal, ed.note["type"]), "type")
	} else if kind != nil {
		ed.remove("type")
	}
	for _, key := range slices.Backward(e.remoteOnlyKeys()) {
		ed.putBack(key)
	}
	if e.name == codex {
		ed.restoreEnvHeaders(line)
	}
	return ed.err
}

// A header is sent with the value of a variable.
type header struct{ name, variable string }

func (l shimLine) headers() (all []header) {
	for _, flag := range l.all("--header-env") {
		name, variable, _ := strings.Cut(flag, "=")
		all = append(all, header{name, variable})
	}
	return all
}

// holdsHeader tells whether register put a header's value in this variable of the entry.
func (e entry) holdsHeader(variable string) bool {
	return strings.HasPrefix(variable, headerPrefix) && e.get(e.env, variable) != nil
}

func (e *fileEdit) restoreHeaders(line shimLine, addressVariable string) {
	moved := slices.DeleteFunc(line.headers(), func(h header) bool { return !e.holdsHeader(h.variable) })
	onlyOurs := len(keys(e.get(e.env))) == len(moved)+1
	if onlyOurs && e.note.has("headers") && e.get(e.headers) == nil {
		e.remove(e.env, addressVariable)
		for _, h := range moved {
			e.rename(h.name, e.env, h.variable)
		}
		e.rename(e.headers, e.env)
		return
	}
	for _, h := range moved {
		value, old := e.text(e.env, h.variable), e.get(e.headers, h.name)
		if old != nil && old.Text != value {
			e.try(func() error {
				return fmt.Errorf("its header %s and its variable %s now differ; delete the one that is out of date", h.name, h.variable)
			})
		}
		if old == nil {
			e.add(e.headers, h.name, value)
		}
		e.remove(e.env, h.variable)
	}
	if e.name == goose {
		e.restoreVariableHeaders(line)
	}
	if onlyOurs && e.note.has("no-env") {
		e.remove(e.env)
	} else {
		e.remove(e.env, addressVariable)
	}
}

// restoreVariableHeaders writes again the headers that Goose drops when it
// saves an entry that has a command.
func (e *fileEdit) restoreVariableHeaders(line shimLine) {
	for _, h := range line.headers() {
		if !strings.HasPrefix(h.variable, headerPrefix) {
			e.ensure(e.headers, h.name, "${"+h.variable+"}")
		}
	}
	if variable := line.value("--bearer-env"); variable != "" {
		e.ensure(e.headers, "Authorization", "Bearer ${"+variable+"}")
	}
}

// ensure adds a header to a block, unless it is there.
func (e *fileEdit) ensure(block, name, value string) {
	if !slices.ContainsFunc(keys(e.get(block)), func(had string) bool { return strings.EqualFold(had, name) }) {
		e.add(block, name, value)
	}
}

// add puts a header at the end of a block.
func (e *fileEdit) add(block, name, value string) {
	if e.get(block) == nil {
		e.insert(lastKey(e.get()), block, e.Map(name, edit.Quote(value)))
	} else {
		e.insert(lastKey(e.get(block)), name, edit.Quote(value), block)
	}
}

func lastKey(n *edit.Node) string {
	if all := keys(n); len(all) > 0 {
		return all[len(all)-1]
	}
	return ""
}

// checkNoLocalSettings reports settings that the user added and that Codex rejects in an entry with a
// URL. The shim's own variables must already have been removed.
func (e entry) checkNoLocalSettings(line shimLine) error {
	var gained []string
	for _, key := range keys(e.get(e.env)) {
		gained = append(gained, fmt.Sprintf("%s in %s", key, e.env))
	}
	if e.get(e.env) != nil && len(gained) == 0 {
		gained = append(gained, "an empty "+e.env)
	}
	ours := line.all("--bearer-env")
	for _, h := range line.headers() {
		ours = append(ours, h.variable)
	}
	forwarded := e.get(forwardKey)
	if forwarded != nil && !isList(forwarded) {
		gained = append(gained, forwardKey)
	}
	for i, item := range values(forwarded) {
		if name := cmp.Or(text(get(item, "name")), item.Text); !slices.Contains(ours, name) {
			if !isVariableName(name) {
				name = fmt.Sprintf("item %d", i+1)
			}
			gained = append(gained, fmt.Sprintf("%s in %s", name, forwardKey))
		}
	}
	if e.get("cwd") != nil {
		gained = append(gained, "cwd")
	}
	if len(gained) == 0 {
		return nil
	}
	return fmt.Errorf("it has gained what Codex refuses beside a URL: %s; delete only that (keep the TOOLFAULT_ variables), then unregister again", strings.Join(gained, ", "))
}

func (e *fileEdit) restoreBearer(variable string) {
	switch forwarded := values(e.get(forwardKey)); {
	case variable != "" && len(forwarded) > 0 && forwarded[0].Text == variable:
		e.set(forwarded[0].Literal, forwardKey)
		e.rename(bearerKey, forwardKey)
		return
	case variable != "":
		e.insert(e.command, bearerKey, edit.Quote(variable))
	}
	if e.get(forwardKey) != nil {
		e.remove(forwardKey)
	}
}

func (e *fileEdit) restoreEnvHeaders(line shimLine) {
	for _, h := range line.headers() {
		if strings.HasPrefix(h.variable, headerPrefix) {
			continue
		}
		e.ensure(envHeadersKey, h.name, h.variable)
		if e.text(envHeadersKey, h.name) != h.variable {
			e.set(edit.Quote(h.variable), envHeadersKey, h.name)
		}
	}
}
