package config

import (
	"strings"

	"github.com/toolfault/toolfault/internal/proxy/auth"
)

// LLM says where calls to a model go.
type LLM struct {
	// Upstream has the URL and the Auth, as written. With no URL, the mock answers.
	Upstream Server
	// Scripts tell the mock what to do.
	Scripts []Script
}

// llmEntry is the key of the llm block in Config.serverLines. It cannot clash, since no server's name
// contains a NUL.
const llmEntry = "\x00llm"

func (c *Config) readLLM(n node) {
	r := serverReader{server: Server{Name: "llm"}, lines: valueLines{}}
	mode, clean := "", n.trackProblems()
	var scripts []Script
	readMode := func(n node) { mode = n.choice("llm mode", []string{"mock", "proxy"}) }
	n.accepts(schema{Enum: []string{"mock"}})
	if n.shape == scalar {
		readMode(n)
	} else {
		n.fields(
			field{"mode", "proxy sends calls to upstream_url; mock answers them itself, with no key", readMode},
			field{"upstream_url", "The API's base, such as https://api.openai.com", into(&r.server.URL, r.word)},
			field{"auth", "Credentials that replace the agent's own", r.readAuth},
			field{"script", "The calls that the mock is to make, and what it does when one fails", withSecrets(into(&scripts, c.readScripts))},
		)
	}
	url := r.server.URL
	switch err := auth.CheckURL(url); {
	case mode == "mock":
		r.server = Server{Name: "llm"}
	case mode == "proxy" && url == "":
		n.fail("llm: mode proxy needs an upstream_url, such as https://api.openai.com")
	case mode == "" && url != "" && scripts != nil && clean():
		n.fail("llm has both a script and an upstream_url; choose with mode: mock or mode: proxy")
	case url != "" && err != nil && !strings.Contains(url, "${"):
		n.report.add(r.lines[url], "upstream_url %v", err)
	}
	if mode == "proxy" {
		scripts = nil
	}
	if c.serverLines == nil {
		c.serverLines = map[string]valueLines{}
	}
	c.LLM, c.serverLines[llmEntry] = &LLM{Upstream: r.server, Scripts: scripts}, r.lines
}

// LLMUpstream returns the llm block's upstream with its variables expanded.
func (c *Config) LLMUpstream(lookupEnv func(string) (string, bool)) (Server, error) {
	return c.expanded(c.LLM.Upstream, c.serverLines[llmEntry], lookupEnv)
}
