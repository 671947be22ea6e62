// Package starter writes a first toolfault.yaml: the servers, without their
// secrets, and a few scenarios for the tools that they offer.
package starter

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/proxy/auth"
)

// A Server is a server as it was launched, and the tools that it listed.
type Server struct {
	config.Server
	Listed []call.Tool
}

// Options say where the file goes and where its values came from.
type Options struct {
	// Dir is the absolute folder of the new file.
	Dir string
	// Expanded holds the variables whose values went into the servers, by name.
	// They are written as references again.
	Expanded map[string]string
}

// A File is the text of a config, and what its user must know.
type File struct {
	Text      []byte
	Scenarios int
	// Variables stand for values that were left out, and must be set.
	Variables []string
}

const heading = `# Which tool calls to break. 'toolfault validate' checks this file, and
# 'toolfault faults' lists the kinds of fault and the presets.
version: 1
# Trials of run and explore need fresh state: point a server's files at {trial_dir}, or give the task a setup.

# seed: 7  # the same seed and calls give the same faults
`

const withoutServers = `
# servers:  # for 'toolfault wrap --server NAME'; registered servers need no entry
#   travel:
#     command: [node, travel.js]
#   search:
#     url: https://search.example/mcp
#     auth: {type: bearer, env: SEARCH_TOKEN}
`

const withoutTools = `
scenarios:  # the first that fires on a call wins
  # The first write lands, but its reply is lost. Does the agent write twice?
  - name: lost-reply
    match: {write: true}  # or {tool_name: book_flight}
    fault: timeout_after_commit
    schedule: {calls: [1]}

  # The first read fails. Does the agent retry, or make something up?
  - name: failed-read
    match: {write: false}
    fault: network_error
    schedule: {calls: [1]}
`

const mockModel = `
# 'toolfault serve' answers as OpenAI and Anthropic do, with no key. Trials of run and explore get this model too.
llm:
  mode: mock  # or proxy, with upstream_url: https://api.openai.com
preset: standard  # the model's rate limits, errors, waits and broken replies

# presets: [mcp-tool-failures]  # adds a mix of failures on every tool
`

const footer = `
# preset: mcp-tool-failures  # adds a mix of failures on every tool
`

// Write returns the config for the servers, or a general one if there are none.
func Write(servers []Server, o Options) File {
	w := writer{dir: o.Dir, secrets: newSecrets(o.Expanded)}
	if len(servers) == 0 {
		standard, _ := faults.Preset("standard") // it is built in
		return File{Text: []byte(heading + withoutServers + withoutTools + mockModel), Scenarios: strings.Count(withoutTools, "- name:") + len(standard)}
	}
	scenarios := chooseScenarios(servers)
	w.line(0, heading+"\nservers:")
	for _, s := range servers {
		w.server(s, scenarios)
	}
	if len(scenarios) > 0 {
		w.line(0, "\nscenarios:  # the first that fires on a call wins")
	}
	for i, s := range scenarios {
		if i > 0 {
			w.line(0, "")
		}
		w.scenario(s, len(servers) > 1)
	}
	w.WriteString(footer)
	return File{Text: []byte(w.String()), Scenarios: len(scenarios), Variables: slices.Sorted(maps.Keys(w.secrets.withheld))}
}

type writer struct {
	strings.Builder
	dir     string
	secrets *secrets
}

func (w *writer) line(depth int, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if names := w.secrets.takeFresh(); len(names) > 0 {
		text += "  # may be secret, so not copied: set " + strings.Join(names, ", ")
	}
	w.WriteString(strings.Repeat("  ", depth) + text + "\n")
}

func (w *writer) server(s Server, scenarios []scenario) {
	w.line(1, "%s:", quote(s.Name))
	if s.URL == "" {
		w.local(s.Server)
	} else {
		w.remote(s.Server)
	}
	var checked []string
	for _, sc := range scenarios {
		if sc.server != s.Name || sc.readBack == "" || slices.Contains(checked, sc.tool) {
			continue
		}
		checked = append(checked, sc.tool)
		if len(checked) == 1 {
			w.line(2, "tools:  # read_back lets the agent check a write; guessed from the names")
		}
		w.line(3, "%s: {read_back: %s}", quote(sc.tool), quote(sc.readBack))
	}
}

func (w *writer) local(s config.Server) {
	command := slices.Clone(s.Command)
	// A relative program path is resolved against the config's folder, not against cwd.
	if s.Dir != w.dir && !filepath.IsAbs(command[0]) && filepath.Base(command[0]) != command[0] {
		command[0] = filepath.Join(s.Dir, command[0])
	}
	words := w.secrets.command(s.Name, command)
	for i := range words {
		words[i] = quote(words[i])
	}
	w.line(2, "command: [%s]", strings.Join(words, ", "))
	if s.Dir != w.dir {
		dir := s.Dir
		if inside, err := filepath.Rel(w.dir, dir); err == nil && filepath.IsLocal(inside) {
			dir = filepath.ToSlash(inside)
		}
		w.line(2, "cwd: %s", quote(escape(dir)))
	}
	env := map[string]string{}
	for _, pair := range s.Env {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	if len(env) > 0 {
		w.line(2, "env:")
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		w.line(3, "%s: %s", quote(name), quote(w.secrets.setting(s.Name, name, name, env[name])))
	}
}

func (w *writer) remote(s config.Server) {
	w.line(2, "url: %s", quote(w.secrets.address(s.Name, "URL", s.URL)))
	if s.Transport != "" {
		w.line(2, "transport: %s", s.Transport)
	}
	if len(s.Header) > 0 {
		w.line(2, "headers:")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Header)) {
		w.line(3, "%s: %s", quote(name), quote(w.secrets.header(s.Name, name, strings.Join(s.Header[name], ", "))))
	}
	a := s.Auth
	if a.Type == "" || a.Type == auth.None {
		return
	}
	w.line(2, "auth:")
	for _, pair := range [][2]string{
		{"type", a.Type}, {"env", a.Env}, {"header_name", a.HeaderName}, {"username", a.Username}, {"password_env", a.PasswordEnv},
		{"token_url", a.TokenURL}, {"client_id", a.ClientID}, {"client_secret_env", a.ClientSecretEnv}, {"scopes", strings.Join(a.Scopes, " ")},
	} {
		if pair[1] != "" {
			w.line(3, "%s: %s", pair[0], quote(w.secrets.restore(pair[1])))
		}
	}
	if a.Token != "" {
		w.line(3, "token: %s", quote(w.secrets.setting(s.Name, s.Name+"_TOKEN", "token", a.Token)))
	}
}

func (w *writer) scenario(s scenario, nameServer bool) {
	match := "tool_name: " + quote(s.tool)
	if nameServer {
		match = "server: " + quote(s.server) + ", " + match
	}
	if s.write != nil {
		match += fmt.Sprintf(", write: %t", *s.write)
	}
	w.line(1, "# %s", s.comment)
	w.line(1, "- name: %s", s.name)
	w.line(2, "match: {%s}", match)
	w.line(2, "fault: %s", s.fault)
	if s.once {
		w.line(2, "schedule: {calls: [1]}")
	}
}

// quote quotes text unless no version of YAML could misread it. Go's escapes are valid in YAML too.
func quote(text string) string {
	rest := strings.TrimLeft(text, "-./_")
	bare := rest != "" && names.IsLetter(rest[0]) && !strings.HasPrefix(text, "---") &&
		!strings.ContainsFunc(text, func(r rune) bool { return !names.IsAlphanumeric(r) && !strings.ContainsRune("-./_@=", r) }) &&
		!slices.Contains([]string{"true", "false", "null", "yes", "no", "on", "off", "y", "n", ".inf", "-.inf", ".nan"}, strings.ToLower(text))
	if bare {
		return text
	}
	return strconv.Quote(text)
}
