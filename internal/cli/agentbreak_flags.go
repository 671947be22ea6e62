package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/agentbreak"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/proxy/gateway"
)

// bindAgentBreak lets a command work on an AgentBreak project.
func (u *upstreamFlags) bindAgentBreak(cmd *cobra.Command, files config.AgentBreakFiles) {
	u.agentBreak = &files
	cmd.Flags().StringVar(&files.Registry, "registry", "", "AgentBreak's registry `FILE` (default .agentbreak/registry.json)")
	if !files.Inspecting {
		cmd.Flags().StringVar(&files.Scenarios, "scenarios", "", "AgentBreak's scenarios `FILE` (default .agentbreak/scenarios.yaml)")
	}
}

// loadConfig reads an AgentBreak project where the command takes one, and otherwise our own file.
func (u *upstreamFlags) loadConfig() (*config.Config, error) {
	if u.agentBreak != nil {
		u.agentBreak.Application = u.config
		if cfg, err := agentbreak.Load(*u.agentBreak); cfg != nil || err != nil {
			return cfg, err
		}
	} else if config.IsAgentBreak(u.config) {
		return nil, fmt.Errorf("%s is AgentBreak's, which only serve, inspect, validate and history read; 'toolfault init -o toolfault.yaml' starts a config for this command", u.config)
	}
	return config.Load(u.config)
}

// listenAddress is --listen, unless that is left to an AgentBreak project.
func listenAddress(cmd *cobra.Command, cfg *config.Config, listen, token string) (string, error) {
	if cfg.AgentBreak != nil && !cmd.Flags().Changed("listen") {
		var warning string
		listen, warning = agentbreak.Address(cfg.AgentBreak, token != "")
		if warning != "" {
			printWarning(cmd, warning)
		}
	}
	return listen, gateway.CheckAddress(listen, token, gateway.TokenVariable+" or --token")
}
