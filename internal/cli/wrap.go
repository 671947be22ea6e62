package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/proxy/servers"
	"github.com/toolfault/toolfault/internal/redact"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

type wrapCommand struct {
	*cobra.Command
	upstream upstreamFlags
	flags    shimFlags
	// trialDir is set for a server in a trial's own MCP config.
	trialDir string
	args     []string
}

func newWrapCommand() *cobra.Command {
	w := &wrapCommand{}
	cmd := &cobra.Command{
		Use:   "wrap [flags] " + upstreamUsage,
		Short: "Stand in front of a server on stdio; this is what an agent's MCP config launches",
		Long: `Stand in front of a server on stdio. Put this before the server's command in an agent's MCP config.

Calls are faulted and recorded; 'toolfault log' shows them. wrap exits as its server did.`,
		Example: `  toolfault wrap --preset mcp-tool-failures -- npx -y @modelcontextprotocol/server-memory
  toolfault wrap --fault timeout_after_commit:book_flight --url http://127.0.0.1:3001/mcp`,
		RunE: func(_ *cobra.Command, args []string) error { return w.run(args) },
	}
	w.Command = cmd
	w.upstream.bind(cmd)
	w.upstream.bindRelay(cmd)
	w.flags.bind(cmd)
	cmd.Flags().BoolVar(&w.flags.shareRun, "share-run", false, "share one run with the other shims that this agent process starts")
	cmd.Flags().String("undo", "", "what unregister needs to restore the entry")
	cmd.Flags().Lookup("undo").Hidden = true
	cmd.Flags().StringVar(&w.trialDir, "trial", "", "take the faults and the ledger of the trial in this directory")
	cmd.Flags().Lookup("trial").Hidden = true
	return cmd
}

// A membership is how a shim came to work for a trial.
type membership int

const (
	// own is that of a server in the trial's MCP config.
	own membership = iota
	// descendant is that of a registered shim below the trial's agent.
	descendant
	// invited is that of a registered shim of a long-lived agent.
	invited
)

func (w *wrapCommand) run(args []string) error {
	w.args = args
	proc.ReserveHeap(w.Context())
	in, restoreStdin := proc.UseOneThread(w.InOrStdin())
	defer restoreStdin()
	// An agent that has gone must not end us before the server is stopped.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if w.trialDir != "" {
		return w.relayInTrial(w.Context(), w.trialDir, own, in, w.OutOrStdout())
	} else if dir := trial.Find(); dir != "" {
		return w.relayInTrial(w.Context(), dir, descendant, in, w.OutOrStdout())
	}
	cfg, server, err := w.upstream.resolve(w.Command, args)
	if err != nil {
		return err
	}
	return w.followTrials(cfg, server, in)
}

// relayInTrial relays with the faults and the ledger of the trial in dir.
func (w *wrapCommand) relayInTrial(ctx context.Context, dir string, how membership, in io.Reader, out io.Writer) error {
	settings, scenarios, err := trial.ReadSettings(dir)
	if err == nil && how == own {
		err = takeVariables(settings)
	}
	if err != nil {
		return noVerdict(err)
	}
	upstream := w.upstream
	upstream.config, upstream.replay = cmp.Or(upstream.config, settings.Config), cmp.Or(settings.Replay, upstream.replay)
	upstream.guards.typed = slices.Concat(upstream.guards.typed, settings.Launch.Guards)
	upstream.Resolver = servers.Resolver{Task: settings.Task}
	cfg, server, err := upstream.resolve(w.Command, w.args)
	if err != nil {
		return err
	}
	handover, err := settings.Exchange(append(cfg.Secrets(), upstream.Secrets...))
	if err != nil {
		return noVerdict(err)
	}
	upstream.Secrets.Merge(handover.Secrets)
	run := servedRun{secrets: upstream.Secrets, trialDir: dir, scenarios: scenarios}
	server.AlwaysList = how == invited
	return w.relay(ctx, cfg, trial.ServerInTrial(server, dir), run, in, out)
}

// A servedRun says which run a relay writes to: a trial's, or with no trialDir the one that the flags choose.
type servedRun struct {
	secrets   redact.Secrets
	trialDir  string
	scenarios []faults.Scenario
}

func (w *wrapCommand) relay(ctx context.Context, cfg *config.Config, server shim.Server, run servedRun, in io.Reader, out io.Writer) error {
	flags := w.flags
	open, setup := flags.open, servers.Setup{Ledger: ledger.Options{Secrets: run.secrets.Values()}, Served: []shim.Server{server}}
	if run.trialDir != "" {
		open, setup.Dir, setup.Scenarios, flags.shareRun = flags.join, store.LedgerOf(run.trialDir), run.scenarios, true
	}
	opened, err := open(w.Command, cfg, setup)
	if err != nil {
		return err
	}
	defer opened.close()
	code, err := shim.Wrap(ctx, servers.InDir(server, opened.Run.Dir()), opened.Options, in, out)
	if err != nil {
		return noVerdict(err)
	}
	if code != 0 {
		return exitError{code: code}
	}
	return nil
}

// takeVariables sets the variables that the trial's config uses, which the agent may not have passed on.
func takeVariables(settings trial.Settings) error {
	handover, err := settings.Exchange(nil)
	for name, value := range handover.Variables {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}
