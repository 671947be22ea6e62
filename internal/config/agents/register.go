package agents

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/config/edit"
	"github.com/toolfault/toolfault/internal/names"
)

// A Shim is what a registered entry launches.
type Shim struct {
	// Program is the absolute path of toolfault.
	Program string
	// Flags are wrap's flags that choose the faults and the run, with absolute paths.
	Flags []string
	// LoggedIn, if set, reports whether the user has logged in to the server at a URL.
	LoggedIn func(url string) bool
}

func (s Shim) args(name string) []string {
	return slices.Concat([]string{"wrap", "--share-run", "--name", name}, s.Flags)
}

// A Status says what became of an entry.
type Status string

// The statuses. Stuck is an entry that runs the shim and could not be changed.
const (
	Registered   Status = "registered"
	Updated      Status = "updated"
	Unregistered Status = "unregistered"
	Unchanged    Status = "unchanged"
	Skipped      Status = "skipped"
	Stuck        Status = "stuck"
)

// An Outcome is what became of one entry, and why.
type Outcome struct {
	Name    string `json:"name"`
	Project string `json:"project,omitempty"`
	// NeedsLogin is set if the entry declares a login, and the user has none yet.
	NeedsLogin bool   `json:"needs_login,omitempty"`
	Status     Status `json:"status"`
	Detail     string `json:"detail,omitempty"`
}

// A Change is a config's new content, which is not written yet.
type Change struct {
	Path string
	// Client is the value of --client, and Agent its name in a sentence.
	Client, Agent string
	Before, After []byte
	Outcomes      []Outcome
}

// Register puts the shim in front of the named servers of a config, or of all.
// An entry is changed only if Unregister would give back the same bytes.
func Register(path string, servers []string, s Shim) (*Change, error) {
	return change(path, servers, func(e entry) Outcome {
		advice, needed := e.loginAdvice(s)
		status, detail := e.register(s)
		if status == Skipped || status == Stuck || advice == "" {
			return Outcome{Status: status, Detail: detail}
		}
		return Outcome{Status: status, Detail: strings.TrimPrefix(detail+"; "+advice, "; "), NeedsLogin: needed}
	})
}

func change(path string, servers []string, apply func(entry) Outcome) (*Change, error) {
	f, err := read(path)
	if err != nil {
		return nil, err
	}
	entries, err := f.choose(servers)
	if err != nil {
		return nil, err
	}
	c := &Change{Path: path, Client: f.client.name, Agent: f.client.title, Before: f.doc.Bytes(), Outcomes: []Outcome{}}
	for _, e := range entries {
		before := f.doc.Bytes()
		o := apply(e)
		if (o.Status == Skipped || o.Status == Stuck) && !bytes.Equal(before, f.doc.Bytes()) {
			if f.doc, err = edit.Parse(path, before); err != nil {
				return nil, err
			}
		}
		if located, found := strings.CutPrefix(o.Detail, path+":"); found {
			o.Detail = "line " + located
		}
		o.Name, o.Project = e.server, e.project
		c.Outcomes = append(c.Outcomes, o)
	}
	c.After = f.doc.Bytes()
	return c, nil
}

// maxEdits limits the servers and headers in one change, since each edit parses the whole file again.
const maxEdits = 250

// choose returns the entries of the named servers, or all.
func (f *file) choose(servers []string) (chosen []entry, err error) {
	var serverNames []string
	edited := 0
	for _, e := range f.entries() {
		if !slices.Contains(serverNames, e.server) {
			serverNames = append(serverNames, e.server)
		}
		if len(servers) == 0 || slices.Contains(servers, e.server) {
			line, _, _ := e.shim()
			chosen, edited = append(chosen, e), edited+1+max(len(line.headers()), len(keys(e.get(e.headers)))+len(keys(e.get(envHeadersKey))))
		}
	}
	for _, name := range servers {
		if !slices.Contains(serverNames, name) {
			return nil, fmt.Errorf("%s has no server %q%s", f.path, name, names.DidYouMean(name, serverNames))
		}
	}
	if edited > maxEdits {
		return nil, fmt.Errorf("%s has %d servers and headers to change, and the limit is %d at a time; choose some with --server", f.path, edited, maxEdits)
	}
	return chosen, nil
}

func (e entry) shim() (line shimLine, words []string, wrapped bool) {
	words, _ = e.words()
	line, wrapped = parseShim(words)
	return line, words, wrapped
}

func (e entry) register(s Shim) (Status, string) {
	if err := e.checkReachable(); err != nil {
		return Skipped, err.Error()
	}
	if i := slices.IndexFunc(slices.Concat([]string{s.Program}, s.Flags), e.placeholders.occursIn); i >= 0 {
		return Skipped, fmt.Sprintf("%s would take part of %q for a variable", e.title, slices.Concat([]string{s.Program}, s.Flags)[i])
	}
	if line, words, wrapped := e.shim(); wrapped {
		name := cmp.Or(line.value("--name"), e.shimName())
		switch {
		case len(line.original) == 0 && line.value("--url")+line.value("--url-env") == "":
			return Skipped, "it runs the shim on a server of a toolfault config"
		case slices.Equal(words[:line.length], line.with(s, name)):
			return Unchanged, "already registered"
		}
		if err := e.rewrap(s, line, name); err != nil {
			return Stuck, err.Error()
		}
		return Updated, "it ran the shim with other flags, or from another place"
	}
	before, caveat := e.file.doc.Bytes(), e.caveat(s)
	oldWords, _ := e.words()
	inexact := "as it is written, unregister could not restore it exactly" + e.restoreAdvice()
	if err := e.wrap(s); err != nil {
		return Skipped, err.Error()
	}
	if err := e.checkArguments(slices.Concat(oldWords, s.Flags)); err != nil {
		return Skipped, err.Error()
	}
	if !e.restoresTo(before) {
		return Skipped, inexact
	}
	return Registered, caveat
}

// restoreAdvice says how to rewrite the part of an entry that is hard to put back.
func (e entry) restoreAdvice() string {
	if e.urlKey() == "" {
		if words, err := e.words(); err == nil && strings.Contains(words[0], " ") {
			return "; give the program and each argument a string of its own"
		}
		return ""
	}
	for _, key := range e.remoteOnlyKeys() {
		switch {
		case e.get(key) == nil:
		case key == envHeadersKey:
			return fmt.Sprintf(`; write %[1]s as one line right after url, with no comment on it: %[1]s = { "Header" = "VARIABLE" }`, key)
		default:
			return fmt.Sprintf("; write %q as one line, with no comment on it", key)
		}
	}
	return ""
}

func (e entry) wrap(s Shim) error {
	if e.urlKey() != "" {
		return e.wrapRemote(s)
	}
	if e.text("sandboxEnabled") == "true" {
		return errors.New("it runs in a sandbox, where the shim could not write its ledger")
	}
	if _, err := e.words(); err != nil {
		return err
	}
	return e.wrapLocal(s)
}

// caveat names what might go wrong once the entry is wrapped.
func (e entry) caveat(s Shim) string {
	holder, _, _ := e.commandKeys()
	switch {
	case e.name == cursor && strings.Contains(s.Program, " "):
		return "Cursor may split toolfault's path at the space; if so, move toolfault and register again"
	case holder.get(e.env, "HOME") != nil && !slices.Contains(s.Flags, "--config") && !slices.Contains(s.Flags, "--run-dir"):
		return "it sets HOME, so its runs are kept there; give --run-dir to choose the place"
	}
	return ""
}

func (e entry) restoresTo(before []byte) bool {
	doc, err := edit.Parse(e.file.path, e.file.doc.Bytes())
	if err != nil {
		return false
	}
	e.file = &file{e.file.path, e.client, doc}
	status, _ := e.unregister()
	return status == Unregistered && bytes.Equal(doc.Bytes(), before)
}

// shimName returns the entry's name, with any placeholder characters replaced so that the client does
// not expand it.
func (e entry) shimName() string {
	if e.placeholders.occursIn(e.server) {
		return strings.NewReplacer("$", "_", "{", "_", "}", "_").Replace(e.server)
	}
	return cmp.Or(e.server, "server")
}
