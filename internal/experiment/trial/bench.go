package trial

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/llm"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/proxy/servers"
	"github.com/toolfault/toolfault/internal/redact"
	"github.com/toolfault/toolfault/shim"
)

// A Bench is what all trials of one agent share.
type Bench struct {
	config *config.Config
	agent  config.Agent
	// program is this binary, which the agent launches as its servers.
	program  string
	maxCalls int

	resolver servers.Resolver
	// model is nil if the config has no llm block.
	model   *llm.Upstream
	secrets redact.Secrets
	// served, if set, takes the place of the config's servers.
	served []shim.Server
	// address is nil unless the agent is long-lived.
	address *address
}

// NewBench checks that the config's servers can be described. An agent is
// stopped once it has made more than maxCalls calls.
func NewBench(cfg *config.Config, agent config.Agent, maxCalls int) (*Bench, error) {
	b := &Bench{config: cfg, agent: agent, maxCalls: maxCalls}
	var err error
	if b.program, err = os.Executable(); err != nil {
		return nil, fmt.Errorf("cannot find this program, which the agent is to launch: %w", err)
	}
	if _, err := b.resolver.All(cfg); err != nil {
		return nil, err
	}
	if b.model, err = b.resolver.Model(cfg); err != nil {
		return nil, err
	}
	b.secrets = slices.Concat(agent.Secrets(), b.resolver.Secrets, cfg.Secrets())
	_, err = redact.New(cfg.Redact, nil)
	return b, cmp.Or(err, cfg.CheckSecrets(agent), b.prepareAddress())
}

// Secrets returns those that the agent, the servers and the config were given.
func (b *Bench) Secrets() redact.Secrets { return b.secrets }

// Redactor returns a redactor that knows the bench's secrets.
func (b *Bench) Redactor() *redact.Redactor {
	r, _ := redact.New(b.config.Redact, b.config.Literals(b.secrets.Values())) // NewBench has checked the patterns
	return r
}

// Guards names the guards that every server has.
func (b *Bench) Guards() []string { return b.config.Guards }

// WithGuards returns a bench on which every server has these guards too.
func (b *Bench) WithGuards(more []string) *Bench {
	guarded, cfg := *b, *b.config
	cfg.Guards = names.Union(cfg.Guards, more)
	guarded.config = &cfg
	return &guarded
}

// HasModel reports whether the agent's calls to its model pass through toolfault.
func (b *Bench) HasModel() bool { return b.model != nil }

// HasRealModel reports whether they go on to a provider.
func (b *Bench) HasRealModel() bool { return b.model != nil && b.model.URL != "" }

// AroundModel returns a bench whose model is behind a stage. The bench must have a model.
func (b *Bench) AroundModel(around func(model call.Stage) call.Stage) *Bench {
	bench, model := *b, *b.model
	bench.model, model.Around = &model, around
	return &bench
}
