package trial

import "github.com/toolfault/toolfault/internal/guard"

// Guards names the guards that every server has.
func (b *Bench) Guards() []string { return b.config.Guards }

// WithGuards returns a bench on which every server has these guards too.
func (b *Bench) WithGuards(more []string) *Bench {
	guarded, cfg := *b, *b.config
	cfg.Guards = guard.Union(cfg.Guards, more)
	guarded.config = &cfg
	return &guarded
}
