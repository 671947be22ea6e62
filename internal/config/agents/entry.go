package agents

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/config/edit"
	"github.com/toolfault/toolfault/internal/names"
)

// An entry is one server of a config, by its place in the file.
type entry struct {
	client
	file *file
	// server is its name, and project the folder that it is limited to, if any.
	server, project string
	path            []string
}

func (f *file) entries() (all []entry) {
	root := f.root()
	add := func(project string, section ...string) {
		for _, name := range keys(get(root, section...)) {
			all = append(all, entry{f.client, f, name, project, slices.Concat(section, []string{name})})
		}
	}
	add("", f.client.section)
	switch f.client.name {
	case vscode:
		add("", "mcp", "servers")
		add("", "settings", "mcp", "servers")
	case opencode:
		// Its newer form has settings under "mcp", and the servers one level down. In the older form a
		// server may have the name of such a setting.
		isSetting := func(e entry) bool {
			return names.Among(e.server, "servers timeout") && !isString(e.get("type")) && !isList(e.get("command"))
		}
		if servers := (entry{file: f, server: "servers", path: []string{"mcp", "servers"}}); isSetting(servers) {
			all = slices.DeleteFunc(all, isSetting)
			add("", servers.path...)
		}
	case claudeCode:
		for _, project := range keys(get(root, "projects")) {
			add(project, "projects", project, "mcpServers")
		}
	}
	return all
}

// at returns the path of a part of the entry.
func (e entry) at(keys ...string) []string { return slices.Concat(e.path, keys) }

func (e entry) get(keys ...string) *edit.Node { return get(e.file.root(), e.at(keys...)...) }

func (e entry) text(keys ...string) string { return text(e.get(keys...)) }

// commandKeys returns the part that holds the program, the key of the program, and
// the key of its arguments. The two keys are equal where one list holds both.
func (e entry) commandKeys() (holder entry, program, args string) {
	switch command := e.get(e.command); {
	case e.name == opencode:
		return e, e.command, e.command
	case e.name == zed && isMap(command):
		e.path = e.at(e.command)
		return e, "path", "args"
	}
	return e, e.command, "args"
}

// words returns the command line as it is written.
func (e entry) words() ([]string, error) {
	holder, program, args := e.commandKeys()
	var words []string
	if program != args {
		if !isString(holder.get(program)) {
			return nil, fmt.Errorf("unknown shape: %q is not a string", program)
		}
		words = []string{holder.text(program)}
	}
	list := holder.get(args)
	if list != nil && !isList(list) && !isNull(list) {
		return nil, fmt.Errorf("unknown shape: %q is not a list", args)
	}
	for _, item := range values(list) {
		if isList(item) || isMap(item) {
			return nil, fmt.Errorf("unknown shape: %q holds more than strings", args)
		}
		words = append(words, text(item))
	}
	if len(words) == 0 || strings.TrimSpace(words[0]) == "" {
		return nil, errors.New("its command is empty")
	}
	return words, nil
}

// split splits a command string that includes its arguments. It does so for the clients that allow
// this, and for any client if the string starts with a program's full path. A path with a space in it
// stays whole.
func (e entry) split(command string) ([]string, error) {
	first, rest, spaced := strings.Cut(command, " ")
	isFile := func(path string) bool { info, err := os.Stat(path); return err == nil && !info.IsDir() }
	holdsArguments := !strings.ContainsAny(first, `/\$`) || strings.HasPrefix(first, `"`) || isFile(first) || strings.Contains(" "+rest, " -")
	splits := e.name == cursor || e.name == generic || filepath.IsAbs(first) && isFile(first)
	if !splits || !spaced || !holdsArguments || isFile(command) {
		return []string{command}, nil
	}
	return config.SplitCommand(command)
}

func (e entry) expandsTilde() bool { return e.name == vscode || e.name == cursor }

func (e entry) urlKey() string {
	for _, key := range e.urls {
		if e.get(key) != nil {
			return key
		}
	}
	return ""
}

// transport returns "sse" if the entry says so. Otherwise it returns "", and the transport is detected
// on connecting, as the clients do.
func (e entry) transport() string {
	kind := e.text("type") + e.text("transport")
	isGeminiSSE := e.name == gemini && e.urlKey() == "url" && strings.Contains(e.text("url"), "/sse")
	if kind == "sse" || kind == "" && isGeminiSSE {
		return "sse"
	}
	return ""
}

func (e entry) disabled() bool {
	root := e.file.root()
	lists := func(path ...string) bool { return slices.Contains(texts(get(root, path...)), e.server) }
	switch {
	case e.text("disabled") == "true", strings.EqualFold(e.text("enabled"), "false"):
		return true
	case e.name == gemini:
		return lists("mcp", "excluded") || len(values(get(root, "mcp", "allowed"))) > 0 && !lists("mcp", "allowed")
	}
	return e.project != "" && lists("projects", e.project, "disabledMcpServers")
}

// checkReachable returns an error if only the agent itself can launch or reach this server.
func (e entry) checkReachable() error {
	local, remote := e.get(e.command) != nil, e.urlKey() != ""
	types := []string{"", "stdio", "local", "remote", "http", "sse", "streamable_http", "streamable-http", "streamableHttp"}
	switch {
	case !isMap(e.get()):
		return errors.New("unknown shape: not a server's settings")
	case e.disabled():
		return errors.New("disabled")
	case !local && !remote:
		return errors.New("no command or URL: it is built in, or defined elsewhere")
	case local && remote:
		return errors.New("unknown shape: it has both a command and a URL")
	case !slices.Contains(types, e.text("type")):
		return fmt.Errorf("unknown type %q", e.text("type"))
	case e.text("remote") == "true", e.text("experimental_environment") == "remote", cmp.Or(e.text("environment_id"), "local") != "local":
		return errors.New("it runs on another machine")
	case local:
		return nil
	}
	if err := e.checkLogin(); err != nil {
		return err
	}
	for _, key := range []string{"headersHelper", "http_headers_helper", "bearer_token", "socket"} {
		if e.text(key) != "" {
			return fmt.Errorf("it uses %q, which the shim can't", key)
		}
	}
	address := strings.ToLower(e.text(e.urlKey()))
	if !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "https://") && strings.IndexAny(address, "${") != 0 {
		return errors.New("its URL is not http or https")
	}
	if headers := e.get(e.headers); headers != nil && !isNull(headers) && !isStringMap(headers) {
		return fmt.Errorf("unknown shape: %q is not a map of strings", e.headers)
	}
	return e.checkVariableNames()
}

// isSwitchedOn reports whether a setting is present, and is not null, false or {enabled: false}.
func (e entry) isSwitchedOn(key string) bool {
	value := e.get(key)
	return value != nil && !isNull(value) && e.text(key) != "false" && e.text(key, "enabled") != "false"
}

func isStringMap(n *edit.Node) bool {
	return isMap(n) && !slices.ContainsFunc(values(n), func(value *edit.Node) bool { return !isString(value) })
}
