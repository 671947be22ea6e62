package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
)

// faultFlags add scenarios to the config's.
type faultFlags struct{ presets, faults []string }

func (s *faultFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&s.presets, "preset", nil, "turn on the preset `NAME` (repeatable; see 'toolfault faults')")
	flags.StringArrayVar(&s.faults, "fault", nil, "apply `KIND[:TOOL]` to every call, or to each of that tool (repeatable)")
}

// scenarios lists the flags' faults first, since they are the most specific, then the
// config's scenarios, then the flags' presets.
func (s *faultFlags) scenarios(cfg *config.Config) ([]faults.Scenario, error) {
	var all []faults.Scenario
	for _, flag := range s.faults {
		scenario, err := config.ParseFaultFlag(flag)
		if err != nil {
			return nil, fmt.Errorf("--fault: %w", err)
		}
		all = appendNew(all, scenario)
	}
	all = appendNew(all, cfg.Scenarios...)
	for _, name := range s.presets {
		preset, err := faults.Preset(name)
		if err != nil {
			return nil, fmt.Errorf("--preset: %w", err)
		}
		all = appendNew(all, preset...)
	}
	return all, nil
}

// appendNew keeps a preset that is named twice from firing twice as often.
func appendNew(all []faults.Scenario, more ...faults.Scenario) []faults.Scenario {
	for _, scenario := range more {
		if !slices.ContainsFunc(all, func(other faults.Scenario) bool { return other.Name == scenario.Name }) {
			all = append(all, scenario)
		}
	}
	return all
}
