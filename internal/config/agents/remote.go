package agents

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/config/edit"
	"github.com/toolfault/toolfault/internal/proxy/auth"
)

// wrapRemote turns an entry with a URL into one that launches the shim. The URL
// and the headers' values go into its environment, never into arguments.
//
// Where it can, the block of headers becomes the environment, so its comments
// and layout stay. Otherwise the block remains, unused, and the values are copied.
func (e entry) wrapRemote(s Shim) error {
	ed, urlKey := e.edit(undoNote{}), e.urlKey()
	switch env := e.get(e.env); {
	case e.name == claudeDesktop:
		return errors.New("this file takes local servers only")
	case env != nil && !isMap(env):
		return fmt.Errorf("unknown shape: %q is not a map", e.env)
	case e.name == goose && (dollarBraces | dollarName).occursIn(e.text(urlKey)):
		return errors.New("its URL has a variable, which Goose would not expand for the shim")
	}
	flags, copied, err := e.headerFlags()
	if err != nil {
		return err
	}
	if transport := e.transport(); transport != "" {
		flags = append(flags, "--transport", transport)
	}
	address := ed.movable(e.get(urlKey))
	if urlKey != e.urls[len(e.urls)-1] {
		ed.note["url"] = urlKey
	}
	for _, key := range e.remoteOnlyKeys() {
		ed.setAside(key)
	}
	if kind := e.get("type"); kind != nil {
		ed.note["type"] = kind.Text
		ed.set(quotedLike(kind.Literal, e.stdio), "type")
	}
	ed.rename(e.command, urlKey)
	ed.moveToEnv(address, copied)
	ed.forwardVariables(flags)

	args := quoteAll(slices.Concat(s.args(e.shimName()), []string{"--url-env", urlVariable}, flags, ed.note.flag()))
	if _, program, list := e.commandKeys(); program == list {
		ed.set(ed.List(slices.Insert(args, 0, edit.Quote(s.Program))...), program)
	} else {
		ed.set(edit.Quote(s.Program), program)
		ed.insert(program, list, ed.List(args...))
	}
	return ed.err
}

// remoteOnlyKeys returns the keys that the client rejects in an entry with a command.
func (e entry) remoteOnlyKeys() []string {
	switch e.name {
	case opencode:
		return []string{"oauth"}
	case codex:
		return []string{envHeadersKey, "oauth", "oauth_resource", "auth"}
	}
	return []string{"transport"}
}

// headerFlags returns wrap's flags for the entry's headers, and the headers whose values need a
// variable of their own.
func (e entry) headerFlags() (flags []string, copied []header, err error) {
	taken := slices.Concat(keys(e.get(e.env)), keys(e.get(e.headers)))
	for _, name := range keys(e.get(e.headers)) {
		value := e.text(e.headers, name)
		token, isBearer := strings.CutPrefix(value, "Bearer ")
		switch {
		case auth.CheckHeaderName(name) != nil, e.placeholders.occursIn(name):
			return nil, nil, errors.New("one of its headers has a name that isn't valid")
		case e.name != goose || !(dollarBraces | dollarName).occursIn(value):
			variable := headerVariable(name, taken)
			taken = append(taken, variable)
			flags, copied = append(flags, "--header-env", name+"="+variable), append(copied, header{name, variable})
		// Goose expands variables in headers but not in envs, so the shim must read them itself.
		case soleVariable(value) != "":
			flags = append(flags, "--header-env", name+"="+soleVariable(value))
		case isBearer && strings.EqualFold(name, "Authorization") && soleVariable(token) != "":
			flags = append(flags, "--bearer-env", soleVariable(token))
		default:
			return nil, nil, fmt.Errorf("its header %s mixes text and variables, which Goose would not expand for the shim", name)
		}
	}
	if variable := e.text(bearerKey); variable != "" {
		flags = append(flags, "--bearer-env", variable)
	}
	for _, name := range keys(e.get(envHeadersKey)) {
		flags = append(flags, "--header-env", name+"="+e.text(envHeadersKey, name))
	}
	return flags, copied, nil
}

// soleVariable returns VAR for "${VAR}" or "$VAR", and otherwise "".
func soleVariable(text string) string {
	name := config.LeadingVariable(strings.TrimLeft(text, "${"))
	if text != "$"+name && text != "${"+name+"}" {
		return ""
	}
	return name
}

func (e *fileEdit) moveToEnv(address string, headers []header) {
	if e.get(e.env) == nil && isMap(e.get(e.headers)) && e.name != goose {
		e.note["headers"] = ""
		for _, h := range headers {
			e.rename(h.variable, e.headers, h.name)
		}
		e.rename(e.env, e.headers)
		e.insert("", urlVariable, address, e.env)
		return
	}
	pairs := []string{urlVariable, address}
	for _, h := range headers {
		pairs = append(pairs, h.variable, edit.Quote(e.text(e.headers, h.name)))
	}
	if e.get(e.env) == nil {
		e.note["no-env"] = ""
		e.insert(e.command, e.env, e.Map(pairs...))
		return
	}
	for i := len(pairs) - 2; i >= 0; i -= 2 {
		e.insert("", pairs[i], pairs[i+1], e.env)
	}
}

// forwardVariables makes Codex pass to the shim the variables that Codex used to read itself.
func (e *fileEdit) forwardVariables(flags []string) {
	var variables []string
	for flag := range slices.Chunk(flags, 2) {
		if _, variable, _ := strings.Cut(flag[1], "="); variable != "" && !strings.HasPrefix(variable, headerPrefix) {
			variables = append(variables, edit.Quote(variable))
		}
	}
	switch bearer := e.get(bearerKey); {
	case e.name != codex:
	case bearer != nil:
		e.rename(forwardKey, bearerKey)
		e.set(e.List(slices.Insert(variables, 0, bearer.Literal)...), forwardKey)
	case len(variables) > 0:
		e.insert(e.command, forwardKey, e.List(variables...))
	}
}
