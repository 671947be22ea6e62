package main

import "github.com/spf13/cobra"

func newDemoCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "demo", Short: "See it work on a scripted travel agent, offline and with no key"}
	cmd.AddCommand(newDemoServerCommand(), newDemoAgentCommand())
	return cmd
}
