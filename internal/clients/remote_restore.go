package clients

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// unwrapRemote undoes wrapRemote. It goes by the flags and the environment as
// they are now, so that a changed URL or token is kept.
func (e entry) unwrapRemote(line shimLine) error {
	ed := e.edit(parseNote(line.value("--undo")))
	variable := line.value("--url-env")
	address := e.get(e.env, variable)
	if !isString(address) {
		return errors.New("it runs the shim, but holds no command or URL of its own to go back to")
	}
	if _, program, list := e.launch(); program != list {
		ed.remove(list)
	}
	ed.moveBack(address, e.command)
	ed.restoreHeaders(line, variable)
	if e.name == codex {
		ed.restoreBearer(line.value("--bearer-env"))
	}
	ed.rename(cmp.Or(ed.note["url"], e.urls[len(e.urls)-1]), e.command)
	if kind := e.get("type"); kind != nil && ed.note["type"] != "" {
		ed.set(quotedLike(kind.Literal, ed.note["type"]), "type")
	} else if kind != nil {
		ed.remove("type")
	}
	for _, key := range e.remoteOnlyKeys() {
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

func (e *edit) restoreHeaders(line shimLine, addressVariable string) {
	moved := slices.DeleteFunc(line.headers(), func(h header) bool {
		return !strings.HasPrefix(h.variable, headerPrefix) || e.get(e.env, h.variable) == nil
	})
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
		e.ensure(e.headers, h.name, value)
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
func (e *edit) restoreVariableHeaders(line shimLine) {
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
func (e *edit) ensure(block, name, value string) {
	names := keys(e.get(block))
	switch {
	case e.get(block) == nil:
		e.insert(keys(e.get())[len(keys(e.get()))-1], block, e.Map(name, e.Quote(value)))
	case !slices.ContainsFunc(names, func(had string) bool { return strings.EqualFold(had, name) }):
		e.insert("", name, e.Quote(value), block)
	}
}

func (e *edit) restoreBearer(variable string) {
	switch forwarded := values(e.get(forwardKey)); {
	case variable != "" && len(forwarded) > 0 && forwarded[0].Text == variable:
		e.set(forwarded[0].Literal, forwardKey)
		e.rename(bearerKey, forwardKey)
		return
	case variable != "":
		e.insert(e.command, bearerKey, e.Quote(variable))
	}
	if e.get(forwardKey) != nil {
		e.remove(forwardKey)
	}
}

func (e *edit) restoreEnvHeaders(line shimLine) {
	for _, h := range line.headers() {
		if strings.HasPrefix(h.variable, headerPrefix) {
			continue
		}
		if e.ensure(envHeadersKey, h.name, h.variable); e.text(envHeadersKey, h.name) != h.variable {
			e.set(e.Quote(h.variable), envHeadersKey, h.name)
		}
	}
	for _, key := range []string{e.env, "cwd"} {
		if e.get(key) != nil {
			e.try(func() error {
				return fmt.Errorf("it has gained settings under %q, which Codex refuses beside a URL; delete them", key)
			})
		}
	}
}
