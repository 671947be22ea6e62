package config

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/toolfault/toolfault/internal/proxy/auth"
)

// authBlock is the key of the auth block as a whole in valueLines. It cannot clash, since no value is
// a NUL.
const authBlock = "\x00"

func (c *Config) readServers(n node) {
	c.serverLines = map[string]valueLines{}
	for _, e := range n.atMost(maxNamedEntries).mapping() {
		name := e.key.named("a server's name").word()
		if _, repeated := c.serverLines[name]; repeated {
			e.key.fail("duplicate server %q", name)
		}
		r := serverReader{server: Server{Name: name}, lines: valueLines{}}
		r.read(e.key, e.value.named("server "+name))
		r.server.Dir = cmp.Or(r.server.Dir, c.Dir)
		c.Servers, c.serverLines[name] = append(c.Servers, r.server), r.lines
	}
	c.checkFallbacks(n.report)
}

type serverReader struct {
	server Server
	lines  valueLines // nil outside a server's entry, where variables don't expand
}

func (r *serverReader) read(key, n node) {
	s := &r.server
	var command, args node
	var transport string
	n.requiresOne("command", "url", "replay", "mock")
	lines, understood := n.fields(
		field{"command", "The program and its arguments, as a list or one string", func(n node) {
			n.accepts(oneOrMany(new(textSchema())))
			command = n
		}},
		field{"args", "More arguments for the command", func(n node) { args = n }},
		field{"env", "Variables for the command, added to toolfault's own", r.readEnv},
		field{"cwd", "Where the command runs; by default this file's folder", into(&s.Dir, r.path)},
		field{"url", "An http:// or https:// address", into(&s.URL, r.word)},
		field{"transport", "For a url: http (streamable HTTP) or sse (the older HTTP+SSE)", into(&transport, readTransport)},
		field{"headers", "Headers for every request to the url", r.readHeaders},
		field{"auth", "Credentials for the url", r.readAuth},
		field{"replay", "A recorded run to answer from, in the server's place", into(&s.Replay, r.path)},
		field{"mock", "A file with what inspect --json printed, to make up answers from", into(&s.Mock, r.path)},
		field{"tools", "By tool name: what outranks the server's annotations", into(&s.Tools, readTools)},
		field{"guards", "Guards that make the agent's calls to this server safer", into(&s.Guards, readGuards)},
		field{"fallback", "A secondary server, for when this one is down", into(&s.Fallback, readFallback)},
	)
	r.readCommand(command, args)

	misplaced := func(has string, keys ...string) {
		for _, k := range keys {
			if line, given := lines[k]; given {
				n.report.add(line, "%s does not apply to a server with a %s", k, has)
			}
		}
	}
	local, remote := lines["command"] > 0, lines["url"] > 0
	switch {
	case lines["replay"] > 0 && lines["mock"] > 0:
		key.fail("server %q has both replay and mock; keep one", s.Name)
	case local && remote:
		key.fail("server %q has both command and url; keep one", s.Name)
	case local:
		misplaced("command", "headers", "auth")
		if transport != "stdio" && transport != "" {
			n.report.add(lines["transport"], "transport %s needs a url, not a command", transport)
		}
	case remote:
		misplaced("url", "args", "env", "cwd")
		s.Transport = transport
		if transport == "stdio" {
			n.report.add(lines["transport"], "transport stdio needs a command, not a url")
		}
	case understood && lines["replay"] == 0 && lines["mock"] == 0:
		key.fail("server %q needs a command or a url", s.Name)
	}

	// Blanks and the auth block are reported as they are read. A value with variables is
	// checked once they are expanded.
	s.check(*s, func(value string, problem error) {
		if value != "" && value != authBlock && !strings.Contains(value, "${") {
			n.report.add(r.lines[value], "%v", problem)
		}
	})
}

// recordLine checks the syntax of the variables in value, and keeps its line for errors at expansion.
func (r *serverReader) recordLine(n node, value string) string {
	if r.lines == nil {
		return value
	}
	_, problems := expand(value, func(string) (string, bool) { return "", true })
	for _, problem := range problems {
		n.fail("%v", problem)
	}
	if _, seen := r.lines[value]; !seen {
		r.lines[value] = n.line
	}
	return value
}

func (r *serverReader) word(n node) string { return r.recordLine(n, n.word()) }

// pairs reads a mapping, or a list of names and values joined by separator.
func pairs(n node, separator string) []entry {
	var entries []entry
	for _, item := range n.list() {
		item.accepts(schema{Type: types{"string"}, Pattern: separator})
		if item.shape != scalar {
			entries = append(entries, item.mapping()...)
			continue
		}
		key, value, joined := item, item, false
		key.value, value.value, joined = strings.Cut(item.value, separator)
		if joined {
			entries = append(entries, entry{key, value})
		} else {
			item.fail("%s must be keys and values, such as NAME: value", n.name)
		}
	}
	return entries
}

func (r *serverReader) readEnv(n node) {
	set := map[string]bool{}
	for _, e := range pairs(n, "=") {
		name := e.key.text()
		if name == "" || strings.ContainsAny(name, "=$ \x00") {
			e.key.fail(`a variable's name can't be empty or hold "=", "$" or a space`)
			continue
		}
		if set[name] {
			e.key.fail("duplicate variable %s", name)
		}
		set[name] = true
		r.server.Env = append(r.server.Env, r.recordLine(e.value, name+"="+literal(e.value)))
	}
}

func (r *serverReader) readHeaders(n node) {
	r.server.Header = http.Header{}
	for _, e := range pairs(n, ":") {
		name := e.key.text()
		if err := auth.CheckHeaderName(name); err != nil {
			e.key.fail("a key in headers %v", err)
			continue
		}
		if e.value.shape == absent {
			e.key.fail(`the header %s has no value; for an empty one write ""`, name)
		}
		for _, value := range e.value.list() {
			r.server.Header.Add(name, r.recordLine(value, value.text()))
		}
	}
}

func (r *serverReader) readAuth(n node) {
	a := &r.server.Auth
	readType := into(&a.Type, func(n node) string { return n.choice("auth type", auth.Types()) })
	clean := n.trackProblems()
	r.lines[authBlock] = n.line
	if !n.shorthand(readType) {
		n.fields(
			field{"type", "The kind of credentials", readType},
			field{"env", "For bearer and api_key: the name of the variable that holds the token", into(&a.Env, node.word)},
			field{"token", "For bearer and api_key: the token, where env gives none", into(&a.Token, r.word)},
			field{"header_name", "For api_key: the header that carries it", into(&a.HeaderName, r.word)},
			field{"username", "For basic", into(&a.Username, r.word)},
			field{"password_env", "For basic: the name of the variable that holds the password", into(&a.PasswordEnv, node.word)},
			field{"token_url", "For OAuth: where to get a token", into(&a.TokenURL, r.word)},
			field{"client_id", "For OAuth", into(&a.ClientID, r.word)},
			field{"client_secret_env", "For OAuth: the name of the variable that holds the secret", into(&a.ClientSecretEnv, node.word)},
			field{"scopes", "For OAuth: the scopes to ask for", func(n node) {
				for _, scope := range n.list() {
					a.Scopes = append(a.Scopes, r.word(scope))
				}
			}},
		)
	}
	if !clean() {
		return
	}
	// Until they are expanded, variables are taken to hold something valid.
	sample := *a
	for value, valid := range map[*string]string{&sample.TokenURL: "https://host", &sample.HeaderName: "name", &sample.Username: "name"} {
		if strings.Contains(*value, "${") {
			*value = valid
		}
	}
	for _, problem := range sample.Problems() {
		n.fail("%v", problem)
	}
}

func readTransport(n node) string {
	if normalizeName(n.value) == "streamablehttp" {
		return "http"
	}
	return n.choice("transport", []string{"stdio", "http", "sse"})
}
