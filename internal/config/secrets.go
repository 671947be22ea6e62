package config

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/toolfault/toolfault/internal/redact"
)

// SecretPrefix starts the variables that stand for the secrets left out of a reproducer.
// Unlike others, they also expand outside a server's entry.
const SecretPrefix = "TOOLFAULT_SECRET_"

var secretReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{` + SecretPrefix + `\w+\}`) })

// Secrets returns those in the config, in the variables that it uses, and in this process's
// environment, which servers and agents inherit. Servers that are not in use count too.
func (c *Config) Secrets() (secrets redact.Secrets) {
	entries := slices.Clone(c.Servers)
	if c.LLM != nil {
		entries = append(entries, c.LLM.Upstream)
	}
	unset := func(string) (string, bool) { return "", true }
	fromEnv := func(name string) (string, bool) {
		secrets.AddVariable(name, os.Getenv(name))
		return os.Getenv(name), true
	}
	for _, entry := range entries {
		secrets.Merge(entry.expandedLeniently(fromEnv).Secrets())
		// The default in ${NAME:-default} is a secret even while NAME is set.
		for _, secret := range entry.expandedLeniently(unset).Secrets() {
			if entry.hasDefault(secret.Value) {
				secrets.Add(secret.Name, secret.Value)
			}
		}
	}
	if c.Agent != nil {
		secrets.Merge(c.Agent.Secrets())
	}
	if r := c.Reader; r != nil {
		secrets.Add("key", r.Key())
		secrets.AddURL("url", r.URL)
		secrets.AddCommand(r.Command)
	}
	for _, task := range c.Tasks {
		for _, command := range slices.Concat(task.Setup, task.Teardown) {
			secrets.AddCommand(command)
		}
	}
	for _, probe := range c.Probes {
		secrets.AddCommand(probe.Command)
		secrets.AddText(probe.Name, string(probe.Arguments))
	}
	secrets.AddEnv(os.Environ())
	return secrets
}

// Redactor returns a redactor for the config's patterns and secrets, and any others.
func (c *Config) Redactor(others ...string) (*redact.Redactor, error) {
	return redact.New(c.Redact, c.Literals(append(c.Secrets().Values(), others...)))
}

// Literals returns the secrets that can be redacted everywhere. One that is also
// a server's name can't, since calls are matched to their server's settings by it.
func (c *Config) Literals(secrets []string) []string {
	return slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool {
		return slices.ContainsFunc(c.Servers, func(s Server) bool { return s.Name == secret })
	})
}

// Secrets returns those of a server whose variables have been expanded.
func (s Server) Secrets() (secrets redact.Secrets) {
	secrets.AddCommand(s.Command)
	secrets.AddEnv(s.Env)
	secrets.AddHeader(s.Header)
	secrets.AddURL("url", s.URL)
	secrets.AddURL("token_url", s.Auth.TokenURL)
	secrets.Add("token", s.Auth.Token)
	_, credentials, _ := s.Auth.Authorizer(os.Getenv) // whoever connects reports the error
	for _, credential := range credentials {
		secrets.Add("auth", credential)
	}
	return secrets
}

// Secrets returns those in the agent's command and environment.
func (a Agent) Secrets() (secrets redact.Secrets) {
	secrets.AddCommand(a.Command)
	secrets.AddEnv(a.Env)
	return secrets
}

func (s Server) expandedLeniently(lookupEnv func(string) (string, bool)) Server {
	return s.mapValues(func(value string) string {
		expanded, _ := expand(value, lookupEnv) // the syntax was checked on reading
		return expanded
	})
}

func (s Server) hasDefault(text string) (found bool) {
	s.mapValues(func(value string) string {
		found = found || strings.Contains(value, ":-"+text+"}")
		return value
	})
	return found
}

// withSecrets has read see the values of the secrets' variables. Those that
// are not set stay as they are written, for CheckSecrets to report.
func withSecrets(read func(node)) func(node) {
	return func(n node) { read(n.mapValues(expandSecrets)) }
}

func expandSecrets(n node) node {
	if strings.Contains(n.value, SecretPrefix) {
		n.value = secretReference().ReplaceAllStringFunc(n.value, func(reference string) string {
			if value, set := os.LookupEnv(strings.Trim(reference, "${}")); set {
				return value
			}
			return reference
		})
	}
	return n
}

// CheckSecrets fails if a trial of this agent needs a secret whose variable is not set.
func (c *Config) CheckSecrets(agent Agent) error {
	texts := slices.Concat(agent.Command, agent.Env)
	for _, task := range c.Tasks {
		texts = slices.Concat(texts, task.Prompts(), []string{task.Expect}, slices.Concat(task.Setup...), slices.Concat(task.Teardown...))
	}
	for _, probe := range c.Probes {
		texts = append(append(texts, string(probe.Arguments)), probe.Command...)
	}
	for _, rule := range c.Invariants {
		texts = append(texts, rule.Check)
	}
	if unset := SecretVariables(strings.Join(texts, " ")); unset != nil {
		return fmt.Errorf("%s takes its secrets from the environment; set %s", c.file, strings.Join(unset, ", "))
	}
	return nil
}

// SecretVariables returns the names of the secrets' variables that a text refers to.
func SecretVariables(text string) (variables []string) {
	for _, reference := range secretReference().FindAllString(text, -1) {
		variables = append(variables, strings.Trim(reference, "${}"))
	}
	slices.Sort(variables)
	return slices.Compact(variables)
}
