package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/guard"
	"github.com/toolfault/toolfault/internal/names"
)

// guardFlags add guards to those of every server.
type guardFlags struct{ typed []string }

func (g *guardFlags) bind(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&g.typed, "guard", nil, "turn on the guard `NAME` (repeatable): "+strings.Join(guard.Names(), ", "))
}

func (g *guardFlags) parse() ([]string, error) {
	chosen, err := guard.Parse(g.typed)
	if err != nil {
		return nil, fmt.Errorf("--guard: %w", err)
	}
	return chosen, nil
}

func (g *guardFlags) apply(cfg *config.Config) error {
	chosen, err := g.parse()
	cfg.Guards = names.Union(cfg.Guards, chosen)
	return err
}
