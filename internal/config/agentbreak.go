package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/proxy/auth"
)

// agentBreakServer is the name of the one MCP server that an application.yaml describes.
const agentBreakServer = "mcp"

// AgentBreakFiles are the paths of an AgentBreak project's files.
type AgentBreakFiles struct {
	Application, Scenarios, Registry string
	// Inspecting selects the real MCP server even in mock mode, and skips the scenarios.
	Inspecting bool
}

// AgentBreak holds the settings of an AgentBreak project that toolfault.yaml has no keys for.
type AgentBreak struct {
	AgentBreakFiles
	// Host and Port are as written, or else "" and nil.
	Host string
	Port *int64
}

// IsAgentBreak reports whether a file is an AgentBreak application.yaml. It decides by the keys, and
// by the file's name if they would fit either format.
func IsAgentBreak(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // a pipe can be read only once
	}
	data, _ := readFile(path) // a read error is reported when the file is loaded
	root := parseDocument(data, &report{})
	isAgentBreak := root.at("llm", "enabled").shape != absent || strings.HasPrefix(filepath.Base(path), "application.")
	for _, e := range root.entries {
		switch key, isOurKey := canonical(e.key.value, keysOf(new(Config).sections())); {
		case isOurKey && key != "llm" && key != "version":
			return filepath.Base(filepath.Dir(path)) == ".agentbreak" && strings.HasPrefix(filepath.Base(path), "application.")
		case slices.Contains([]string{"mcp", "serve", "history"}, e.key.value):
			isAgentBreak = true
		}
	}
	return isAgentBreak && !strings.HasPrefix(filepath.Base(path), "toolfault.")
}

// LoadAgentBreak translates an AgentBreak project, whose paths start at the working directory.
// What AgentBreak ignores becomes Warnings, and so does a missing file.
func LoadAgentBreak(files AgentBreakFiles, getenv func(string) string) (*Config, error) {
	return loadAgentBreak(files, readFile, getenv)
}

func loadAgentBreak(files AgentBreakFiles, readFile func(string) ([]byte, error), getenv func(string) string) (*Config, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	c := &Config{Dir: dir, file: files.Application, serverLines: map[string]valueLines{}, AgentBreak: &AgentBreak{AgentBreakFiles: files}}
	if c.Path, err = filepath.Abs(files.Application); err != nil {
		return nil, err
	}
	var all Problems
	read := func(path, ifMissing string, read func(node)) error {
		r := &report{file: path, lenient: true}
		data, err := readFile(path)
		root := parseDocument(data, r)
		if errors.Is(err, fs.ErrNotExist) {
			root.warn("there is no such file, so %s", ifMissing)
		} else if err != nil {
			return err
		}
		read(root)
		problems, _ := errors.AsType[Problems](r.err())
		all, c.Warnings = append(all, problems...), append(c.Warnings, r.warnings...)
		return nil
	}
	err = read(files.Application, "the model is mocked and MCP is off", func(n node) { c.readApplication(n, getenv) })
	if err == nil && !files.Inspecting {
		err = read(files.Scenarios, "it adds no faults", c.readAgentBreakScenarios)
	}
	if err != nil {
		return nil, err
	} else if all != nil {
		return nil, all
	}
	return c, nil
}

func (c *Config) readApplication(n node, getenv func(string) string) {
	model, tools := endpoint{enabled: true, mode: "mock"}, endpoint{mode: "proxy"}
	n.fields(
		field{key: "llm", read: model.read},
		field{key: "mcp", read: tools.read},
		field{key: "serve", read: func(n node) {
			n.fields(field{key: "host", read: into(&c.AgentBreak.Host, node.text)}, field{key: "port", read: func(n node) {
				port := n.integer()
				c.AgentBreak.Port = port
				if port != nil && (*port < 0 || *port > 65535) {
					n.fail("port must be from 0 to 65535, not %d", *port)
				}
			}})
		}},
		field{key: "history", read: func(node) {}}, // ignored, since toolfault keeps every run in its own store
	)
	if model.enabled {
		c.LLM = &LLM{Upstream: Server{Name: "llm"}}
		if model.mode == "proxy" {
			c.LLM.Upstream, c.serverLines[llmEntry] = model.upstream("llm", getenv)
		}
	}
	if tools.enabled {
		server, lines := Server{Name: agentBreakServer, Mock: c.AgentBreak.Registry}, valueLines{}
		if tools.mode == "proxy" || c.AgentBreak.Inspecting && trim(tools.url.value) != "" {
			server, lines = tools.upstream(agentBreakServer, getenv)
		}
		c.Servers, c.serverLines[agentBreakServer] = []Server{server}, lines
	}
}

// An endpoint is the llm or the mcp block. Its URL and credentials are read only if they are used.
type endpoint struct {
	enabled          bool
	mode             string
	block, url, auth node
}

func (e *endpoint) read(n node) {
	e.block = n
	n.fields(
		field{key: "enabled", read: into(&e.enabled, node.flag)},
		field{key: "mode", read: func(n node) { e.mode = n.choice("mode", []string{"mock", "proxy"}) }},
		field{key: "upstream_url", read: func(n node) { e.url = n }},
		field{key: "auth", read: func(n node) { e.auth = n }},
	)
}

func (e *endpoint) upstream(name string, getenv func(string) string) (Server, valueLines) {
	r := serverReader{server: Server{Name: name}, lines: valueLines{}}
	if e.url.shape == absent || e.url.shape == scalar && trim(e.url.value) == "" {
		e.block.fail("%s: mode proxy needs an upstream_url; give one, or set mode: mock", name)
		return r.server, r.lines
	}
	e.url.value = withBraces(e.url.value)
	r.server.URL = r.word(e.url)
	if err := auth.CheckURL(r.server.URL); err != nil && r.server.URL != "" && !strings.Contains(r.server.URL, "${") {
		e.url.fail("upstream_url %v", err)
	}
	if e.auth.shape == absent {
		return r.server, r.lines
	}
	r.readAuth(usedAuthKeys(e.auth))
	a := r.server.Auth
	if variable := cmp.Or(a.Env, a.PasswordEnv, a.ClientSecretEnv); variable != "" && getenv(variable) == "" {
		e.auth.warn("%s is not set, so toolfault adds no credentials for %s", variable, name)
		r.server.Auth = auth.Spec{}
	}
	return r.server, r.lines
}

// usedAuthKeys leaves out the keys that AgentBreak doesn't read for the block's type.
func usedAuthKeys(n node) node {
	kind, _ := canonical(cmp.Or(n.at("type").value, auth.None), auth.Types())
	secret := "env"
	if n.at("token").value != "" {
		secret = "token"
	}
	used, knownType := map[string][]string{
		auth.None:                    nil,
		auth.Bearer:                  {secret},
		auth.APIKey:                  {secret, "header_name"},
		auth.Basic:                   {"username", "password_env"},
		auth.OAuth2ClientCredentials: {"token_url", "client_id", "client_secret_env", "scopes"},
	}[kind]
	return n.without(func(e entry) bool {
		_, isUsed := canonical(e.key.value, append(used, "type"))
		if knownType && !isUsed && e.value.shape != absent {
			e.key.warn("%s is ignored in this auth block, whose type is %s", e.key.value, kind)
		}
		return knownType && !isUsed
	})
}

// withBraces turns $NAME into ${NAME}.
func withBraces(text string) string {
	parts := strings.Split(text, "$")
	for i, part := range parts[1:] {
		if end := len(LeadingVariable(part)); end > 0 {
			parts[i+1] = fmt.Sprintf("{%s}%s", part[:end], part[end:])
		}
	}
	return strings.Join(parts, "$")
}
