// Package agents finds, reads and edits the MCP configs of agents.
package agents

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/config/edit"
	"github.com/toolfault/toolfault/internal/names"
)

const (
	claudeCode    = "claude-code"
	claudeDesktop = "claude-desktop"
	codex         = "codex"
	cursor        = "cursor"
	gemini        = "gemini"
	goose         = "goose"
	kiro          = "kiro"
	opencode      = "opencode"
	vscode        = "vscode"
	windsurf      = "windsurf"
	zed           = "zed"
	// generic is an mcpServers file that says no more about its reader.
	generic = "generic"
)

// A client describes the format and locations of one agent's MCP config.
type client struct {
	name, title string
	// The keys of the server list, and of an entry's parts.
	section, command, env, headers string
	urls                           []string
	// stdio is the "type" of a local server.
	stdio        string
	placeholders placeholderSyntax
	// project and user are where its configs live, and the first counts most. A user path starts with the
	// name of a base, which baseFolders knows.
	project, user []string
}

// clients is the table of the agents that register supports. To support another, add a row.
func clients() []client {
	all := []client{
		{name: claudeCode, title: "Claude Code", placeholders: dollarBraces, project: []string{".mcp.json"}, user: []string{"claude/.claude.json"}},
		{name: claudeDesktop, title: "Claude Desktop", user: []string{
			"app/Claude/claude_desktop_config.json", "msix/LocalCache/Roaming/Claude/claude_desktop_config.json",
		}},
		{name: codex, title: "Codex", section: "mcp_servers", headers: "http_headers", project: []string{".codex/config.toml"}, user: []string{"codex/config.toml"}},
		{name: cursor, title: "Cursor", placeholders: editorVariables, project: []string{".cursor/mcp.json"}, user: []string{"home/.cursor/mcp.json"}},
		{name: gemini, title: "Gemini CLI", placeholders: dollarBraces | dollarName, project: []string{".gemini/settings.json"}, user: []string{"gemini/.gemini/settings.json"}},
		{name: goose, title: "Goose", section: "extensions", command: "cmd", env: "envs", urls: []string{"uri"}, user: []string{
			"goose/config/config.yaml", "goose-xdg/goose/config.yaml", "goose-app/Block/goose/config/config.yaml",
		}},
		{name: kiro, title: "Kiro", placeholders: dollarBraces, project: []string{".kiro/settings/mcp.json"}, user: []string{"home/.kiro/settings/mcp.json"}},
		{
			name: opencode, title: "opencode", section: "mcp", env: "environment", stdio: "local", placeholders: plainBraces,
			project: []string{".opencode/opencode.json", ".opencode/opencode.jsonc", "opencode.json", "opencode.jsonc"},
			user: []string{
				"opencode-dir/opencode.json", "opencode-dir/opencode.jsonc", "opencode-file", "home/.opencode/opencode.json", "home/.opencode/opencode.jsonc",
				"xdg/opencode/opencode.json", "xdg/opencode/opencode.jsonc", "xdg/opencode/config.json",
			},
		},
		{name: vscode, title: "VS Code", section: "servers", placeholders: editorVariables, project: []string{".vscode/mcp.json"}, user: []string{"app/Code/User/mcp.json"}},
		{name: windsurf, title: "Windsurf", placeholders: editorVariables, project: []string{".devin/mcp_config.json"}, user: []string{
			"devin/devin/mcp_config.json", "home/.codeium/windsurf/mcp_config.json",
		}},
		{name: zed, title: "Zed", section: "context_servers", project: []string{".zed/settings.json"}, user: []string{"xdg/zed/settings.json", "app/Zed/settings.json"}},
	}
	for i, c := range all {
		all[i] = c.withDefaults()
	}
	return all
}

func (c client) withDefaults() client {
	for field, defaultValue := range map[*string]string{&c.section: "mcpServers", &c.command: "command", &c.env: "env", &c.headers: "headers", &c.stdio: "stdio"} {
		if *field == "" {
			*field = defaultValue
		}
	}
	if c.urls == nil {
		c.urls = []string{"httpUrl", "serverUrl", "url"}
	}
	return c
}

// Names lists the values of --client.
func Names() (names []string) {
	for _, c := range clients() {
		names = append(names, c.name)
	}
	return names
}

func clientNamed(name string) client {
	for _, c := range clients() {
		if c.name == name {
			return c
		}
	}
	return client{name: generic, title: "the agent", placeholders: dollarBraces | editorVariables}.withDefaults()
}

// identifyClient works out which client a file belongs to, from its path or else its content.
func identifyClient(path string, root *edit.Node) (client, bool) {
	if get(root, "mcpServers") == nil && !hasProjectServers(root) {
		for _, c := range clients() {
			if isMap(get(root, c.section)) && (c.name != opencode || get(root, "mcp", "servers") == nil || isOpencode(path, root)) {
				return c, true
			}
		}
		// VS Code's settings.json and workspace files nest the list.
		return clientNamed(vscode), isMap(get(root, "mcp", "servers")) || isMap(get(root, "settings", "mcp", "servers"))
	}
	slashed := filepath.ToSlash(path)
	for _, c := range clients() {
		for _, place := range slices.Concat(c.project, c.user) {
			if !slices.Contains(c.project, place) {
				_, place, _ = strings.Cut(place, "/")
			}
			if c.section == "mcpServers" && strings.HasSuffix(slashed, "/"+place) {
				return c, true
			}
		}
	}
	uses := func(key string) bool {
		return slices.ContainsFunc(values(get(root, "mcpServers")), func(entry *edit.Node) bool { return get(entry, key) != nil })
	}
	switch {
	case filepath.Base(path) == "claude_desktop_config.json", get(root, "preferences") != nil, get(root, "globalShortcut") != nil:
		return clientNamed(claudeDesktop), true
	case get(root, "projects") != nil:
		return clientNamed(claudeCode), true
	case uses("httpUrl"), uses("trust"), get(root, "mcp") != nil, get(root, "general") != nil:
		return clientNamed(gemini), true
	case uses("serverUrl"):
		return clientNamed(windsurf), true
	}
	return clientNamed(generic), true
}

// isOpencode tells opencode's "mcp.servers" from that in VS Code's settings.
func isOpencode(path string, root *edit.Node) bool {
	hasItsShape := func(server *edit.Node) bool {
		return isList(get(server, "command")) || names.Among(text(get(server, "type")), "local remote")
	}
	return strings.HasPrefix(filepath.Base(path), "opencode.json") || strings.Contains(text(get(root, "$schema")), "opencode") ||
		slices.ContainsFunc(slices.Concat(values(get(root, "mcp")), values(get(root, "mcp", "servers"))), hasItsShape)
}

func hasProjectServers(root *edit.Node) bool {
	return slices.ContainsFunc(values(get(root, "projects")), func(project *edit.Node) bool { return isMap(get(project, "mcpServers")) })
}
