package config

import (
	"cmp"
	"path/filepath"
	"slices"
)

// Files returns the paths that the config may read, its own among them. Any word of a command may be
// one, so many of them don't exist.
func (c *Config) Files() []string {
	files := append([]string{c.Path}, c.invariantFiles...)
	add := func(dir string, words ...string) {
		for _, word := range words {
			if !filepath.IsAbs(word) {
				word = filepath.Join(dir, word)
			}
			files = append(files, word)
		}
	}
	for _, s := range c.Servers {
		add(cmp.Or(s.Dir, c.Dir), s.Command...)
		add(c.Dir, s.Replay, s.Mock)
	}
	for _, p := range c.Probes {
		add(c.Dir, p.Command...)
	}
	for _, t := range c.Tasks {
		add(c.Dir, slices.Concat(slices.Concat(t.Setup, t.Teardown)...)...)
	}
	if c.Agent != nil {
		add(c.Agent.Dir, c.Agent.Command...)
	}
	if c.Reader != nil {
		add(c.Reader.Dir, c.Reader.Command...)
	}
	return files
}
