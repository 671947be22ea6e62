package cli

import (
	"cmp"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/proxy/servers"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

func newWrapCommand() *cobra.Command {
	var (
		upstream upstreamFlags
		flags    shimFlags
		trialDir string
	)
	cmd := &cobra.Command{
		Use:   "wrap [flags] " + upstreamUsage,
		Short: "Stand in front of a server on stdio; this is what an agent's MCP config launches",
		Long: `Stand in front of a server on stdio. Put this before the server's command in an agent's MCP config.

Calls are faulted and recorded; 'toolfault log' shows them. wrap exits as its server did.`,
		Example: `  toolfault wrap --preset mcp-tool-failures -- npx -y @modelcontextprotocol/server-memory
  toolfault wrap --fault timeout_after_commit:book_flight --url http://127.0.0.1:3001/mcp`,
		RunE: func(cmd *cobra.Command, args []string) error {
			isTrialsOwn := trialDir != ""
			trialDir = cmp.Or(trialDir, trial.Find())
			var settings trial.Settings
			var scenarios []faults.Scenario
			var err error
			if trialDir != "" {
				if settings, scenarios, err = trial.ReadSettings(trialDir); err != nil {
					return noVerdict(err)
				}
				upstream.config = cmp.Or(upstream.config, settings.Config)
				upstream.replay, upstream.Task = cmp.Or(settings.Replay, upstream.replay), settings.Task
			}
			if isTrialsOwn {
				if err := takeVariables(settings); err != nil {
					return noVerdict(err)
				}
			}
			cfg, server, err := upstream.resolve(cmd, args)
			if err != nil {
				return err
			}
			if trialDir != "" {
				handover, err := settings.Exchange(append(cfg.Secrets(), upstream.Secrets...))
				if err != nil {
					return noVerdict(err)
				}
				upstream.Secrets.Merge(handover.Secrets)
			}
			open, setup := flags.open, servers.Setup{Ledger: ledger.Options{Secrets: upstream.Secrets.Values()}, Served: []shim.Server{server}}
			if trialDir != "" {
				server = trial.ServerInTrial(server, trialDir)
				open, setup.Dir, setup.Scenarios, flags.shareRun = flags.join, store.LedgerOf(trialDir), scenarios, true
			}
			opened, err := open(cmd, cfg, setup)
			if err != nil {
				return err
			}
			defer opened.close()
			proc.ReserveHeap(cmd.Context())
			in, restoreStdin := proc.UseOneThread(cmd.InOrStdin())
			defer restoreStdin()
			// An agent that has gone must not end us before the server is stopped.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			code, err := shim.Wrap(cmd.Context(), servers.InDir(server, opened.Run.Dir()), opened.Options, in, cmd.OutOrStdout())
			if err != nil {
				return noVerdict(err)
			}
			if code != 0 {
				return exitError{code: code}
			}
			return nil
		},
	}
	upstream.bind(cmd)
	upstream.bindFallback(cmd)
	flags.bind(cmd)
	cmd.Flags().BoolVar(&flags.shareRun, "share-run", false, "share one run with the other shims that this agent process starts")
	cmd.Flags().String("undo", "", "what unregister needs to restore the entry")
	cmd.Flags().Lookup("undo").Hidden = true
	cmd.Flags().StringVar(&trialDir, "trial", "", "take the faults and the ledger of the trial in this directory")
	cmd.Flags().Lookup("trial").Hidden = true
	return cmd
}

// takeVariables sets the variables that the trial's config uses, which the agent may not have passed on.
func takeVariables(settings trial.Settings) error {
	handover, err := settings.Exchange(nil)
	for name, value := range handover.Variables {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}
