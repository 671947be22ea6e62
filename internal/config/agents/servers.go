package agents

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An Entry is a server as its client would launch or reach it.
type Entry struct {
	Name string
	// Project is the folder that the entry is limited to, in a file that serves
	// several. Names are unique only within one project.
	Project string
	Command []string
	// Env holds the KEY=value pairs that the entry adds to the environment.
	Env                 []string
	Dir, URL, Transport string
	Header              http.Header
	// Unusable says why it can't be launched from here, or is empty.
	Unusable string
}

// Servers lists a config's servers in file order, with the client's placeholders expanded. A
// registered entry is returned as it was before registering.
func Servers(path string, lookupEnv func(string) (string, bool)) ([]Entry, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	f, err := read(path)
	if err != nil {
		return nil, err
	}
	var all []Entry
	for _, e := range f.entries() {
		server := Entry{Name: e.server, Project: e.project}
		x := &expander{syntax: e.placeholders, lookupEnv: lookupEnv, workspace: e.workspace(lookupEnv), file: f.path}
		if err := e.resolve(&server, x); err != nil {
			server.Unusable = err.Error()
		} else {
			server.Unusable = x.missing
		}
		all = append(all, server)
	}
	return all, nil
}

// workspace is the project's folder, or "." for a config that serves all projects.
func (e entry) workspace(lookupEnv func(string) (string, bool)) string {
	here, _ := os.Getwd()
	if _, user := e.configPaths(here, lookupEnv); slices.Contains(user, e.file.path) {
		return cmp.Or(e.project, ".")
	}
	for _, c := range clients() {
		for _, place := range c.project {
			if dir, found := strings.CutSuffix(e.file.path, string(filepath.Separator)+filepath.FromSlash(place)); found {
				return dir
			}
		}
	}
	return cmp.Or(e.project, ".")
}

func (e entry) resolve(server *Entry, x *expander) error {
	if home := homeFolder(x.lookupEnv); x.workspace == "." || x.workspace == home {
		x.workspace, _ = os.Getwd()
	} else {
		server.Dir = x.workspace
	}
	if err := e.checkReachable(); err != nil {
		return err
	}
	if e.urlKey() != "" {
		server.Dir = ""
		e.resolveRemote(server, x)
		return nil
	}
	words, err := e.words()
	if err != nil {
		return err
	}
	if server.Env, err = e.environment(x); err != nil {
		return err
	}
	if line, wrapped := parseShim(words); wrapped {
		words = line.original
		if len(words) == 0 {
			return line.resolveRemote(server, x)
		}
	} else if first, err := e.split(words[0]); err == nil {
		words = slices.Concat(first, words[1:])
	} else {
		return err
	}
	for _, word := range words {
		server.Command = append(server.Command, x.expand(word))
	}
	if e.expandsTilde() {
		server.Command[0] = x.expandTilde(server.Command[0])
	}
	if dir := e.text("cwd"); dir != "" {
		server.Dir = resolve(x.workspace, x.expandTilde(x.expand(dir)))
	}
	return nil
}

func (e entry) environment(x *expander) (env []string, err error) {
	if name := e.text("envFile"); name != "" {
		content, err := readText(resolve(x.workspace, x.expand(name)))
		if err != nil {
			x.miss(fmt.Sprintf("needs its envFile: %v", err))
		}
		for line := range strings.Lines(content) {
			key, value, found := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
			if found && !strings.HasPrefix(key, "#") {
				env = append(env, strings.TrimSpace(key)+"="+dotenvValue(value))
			}
		}
	}
	holder, _, _ := e.commandKeys()
	block := holder.get(e.env)
	if block != nil && !isMap(block) && !isNull(block) {
		return nil, fmt.Errorf("unknown shape: %q is not a map", e.env)
	}
	for _, key := range keys(block) {
		if value := get(block, key); !isNull(value) {
			env = append(env, key+"="+x.expand(text(value)))
		}
	}
	return env, nil
}

func dotenvValue(value string) string {
	value = strings.TrimSpace(value)
	if strings.IndexAny(value, `"'`) == 0 {
		quoted, _, _ := strings.Cut(value[1:], value[:1])
		return quoted
	}
	value, _, _ = strings.Cut(value, " #")
	return strings.TrimSpace(value)
}

// lookupIn returns a lookup that tries these KEY=value pairs first.
func lookupIn(env []string, lookupEnv func(string) (string, bool)) func(string) (string, bool) {
	return func(name string) (string, bool) {
		for _, pair := range slices.Backward(env) {
			if value, found := strings.CutPrefix(pair, name+"="); found {
				return value, true
			}
		}
		return lookupEnv(name)
	}
}

func (e entry) resolveRemote(server *Entry, x *expander) {
	if e.name == goose {
		env, _ := e.environment(x)
		x.syntax, x.lookupEnv = dollarBraces|dollarName, lookupIn(env, x.lookupEnv)
	}
	server.URL, server.Transport, server.Header = x.expand(e.text(e.urlKey())), e.transport(), http.Header{}
	for _, name := range keys(e.get(e.headers)) {
		server.Header.Add(name, x.expand(e.text(e.headers, name)))
	}
	for _, name := range keys(e.get(envHeadersKey)) {
		// Codex leaves out a header whose variable is not set.
		if value, _ := x.lookupEnv(e.text(envHeadersKey, name)); value != "" {
			server.Header.Add(name, value)
		}
	}
	if name := e.text(bearerKey); name != "" {
		server.Header.Set("Authorization", "Bearer "+x.variable(name))
	}
}

// Codex's keys for credentials that live in the environment.
const (
	bearerKey     = "bearer_token_env_var"
	envHeadersKey = "env_http_headers"
	forwardKey    = "env_vars"
)

func (l shimLine) resolveRemote(server *Entry, x *expander) error {
	x.lookupEnv = lookupIn(server.Env, x.lookupEnv)
	server.Env, server.Dir, server.Header = nil, "", http.Header{}
	server.URL, server.Transport = x.expand(l.value("--url")), l.value("--transport")
	if name := l.value("--url-env"); name != "" {
		server.URL = x.variable(name)
	} else if server.URL == "" {
		return errors.New("it takes its server from a toolfault config")
	}
	for _, header := range l.all("--header") {
		name, value, _ := strings.Cut(x.expand(header), ":")
		server.Header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	for _, header := range l.all("--header-env") {
		name, variable, _ := strings.Cut(header, "=")
		if value, _ := x.lookupEnv(variable); value != "" {
			server.Header.Add(name, value)
		}
	}
	if name := l.value("--bearer-env"); name != "" {
		server.Header.Set("Authorization", "Bearer "+x.variable(name))
	}
	return nil
}
