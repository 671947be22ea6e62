package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/proxy/auth"
)

// DefaultReaderTimeout bounds the reading of one answer unless the config says otherwise.
const DefaultReaderTimeout = 120 * time.Second

// A Reader is a model that says what answers assert. It has a URL and a Model, or a Command.
type Reader struct {
	URL, Model, KeyEnv string
	Command            []string
	// Dir is where Command runs.
	Dir     string
	Timeout time.Duration
}

func (c *Config) readReader(n node) {
	r := &Reader{Dir: c.Dir, Timeout: DefaultReaderTimeout}
	lines, understood := n.fields(
		field{"url", "An OpenAI- or Anthropic-compatible API, such as http://127.0.0.1:8080/v1", into(&r.URL, node.word)},
		field{"model", "The model's name there", into(&r.Model, node.word)},
		field{"key_env", "The variable that holds the API key; by default TOOLFAULT_READER_KEY", into(&r.KeyEnv, node.word)},
		field{"command", "In place of url: a program that takes the prompt on stdin, and prints the reply", into(&r.Command, readCommand)},
		field{"timeout", "How long one reading may take; by default 120s", into(&r.Timeout, node.duration)},
	)
	hasURL := lines["url"] != 0
	switch err := auth.CheckURL(r.URL); {
	case !understood:
	case hasURL == (lines["command"] != 0) || hasURL != (lines["model"] != 0):
		n.fail("reader needs either a url and a model, or a command")
	case hasURL && err != nil && !strings.Contains(r.URL, "${"):
		n.report.add(lines["url"], "reader: url %v", err)
	case r.KeyEnv != "" && !isVariable(r.KeyEnv):
		n.report.add(lines["key_env"], "reader: key_env is the name of a variable, not the key itself")
	}
	c.Reader = r
}

// Expand fills in the variables of the URL and the model.
func (r *Reader) Expand() error {
	var urlProblems, modelProblems []error
	r.URL, urlProblems = expand(r.URL, os.LookupEnv)
	r.Model, modelProblems = expand(r.Model, os.LookupEnv)
	if err := errors.Join(append(urlProblems, modelProblems...)...); err != nil {
		return fmt.Errorf("reader: %w", err)
	}
	return nil
}

// Name is the model's or the program's.
func (r *Reader) Name() string {
	if r.Command != nil {
		return filepath.Base(r.Command[0])
	}
	return r.Model
}

// Key returns the API key, or "". A vendor's usual variable serves only for that vendor's own host.
func (r *Reader) Key() string {
	key := os.Getenv(cmp.Or(r.KeyEnv, "TOOLFAULT_READER_KEY"))
	if address, err := url.Parse(r.URL); err == nil && key == "" && r.KeyEnv == "" && address.Scheme == "https" {
		key = os.Getenv(map[string]string{"api.openai.com": "OPENAI_API_KEY", "api.anthropic.com": "ANTHROPIC_API_KEY"}[address.Host])
	}
	return strings.TrimSpace(key)
}
