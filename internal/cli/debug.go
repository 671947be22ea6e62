package cli

import (
	"errors"
	"fmt"
	"net"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/proxy/gateway"
	"github.com/toolfault/toolfault/internal/proxy/servers"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/internal/ui/debugger"
	"github.com/toolfault/toolfault/shim"
)

// debugLabel marks the runs that debug makes, so that it never takes one for the latest recording.
const debugLabel = "debug"

func newDebugCommand() *cobra.Command {
	var configPath, listen string
	flags := shimFlags{label: debugLabel}
	cmd := &cobra.Command{
		Use:   "debug [RUN]",
		Short: "Replay a run, and hold and break its calls from a local page",
		Long: `Replay a run, and hold and break its calls from a local page.

Point your agent at /mcp, and open the printed link. No real server is reached.
RUN is by default the latest run or result that debug did not make itself.`,
		Example: `  toolfault debug
  toolfault debug recording --listen 127.0.0.1:0`,
		ValidArgsFunction: forFirst(1, completeRuns, cobra.NoFileCompletions),
		Args:              cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, _, err := net.SplitHostPort(listen); err != nil || !wire.IsLoopback(listen) {
				return fmt.Errorf("--listen is %q; debug serves this machine only, at an address such as 127.0.0.1:5005", listen)
			}
			cfg, err := loadForDebug(configPath, args, flags.runDir)
			if err != nil {
				return err
			}
			replayed, err := new(servers.Resolver).All(cfg)
			if err != nil {
				return err
			}
			// The page must know which calls write, even if the agent never lists the tools.
			for i := range replayed {
				replayed[i].AlwaysList = true
			}
			listener, err := listenOn(listen)
			if err != nil {
				return err
			}
			defer listener.Close()
			opened, err := flags.open(cmd, cfg, servers.Setup{Served: replayed, Dormant: debugger.Dormant()})
			if err != nil {
				return err
			}
			defer opened.close()
			return serveDebug(cmd, cfg, listener, replayed, opened.Options)
		},
	}
	flags.faultFlags.bind(cmd)
	cmd.Flags().StringVar(&configPath, "config", "", configUsage)
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:5005", "loopback `HOST:PORT` to listen on; port 0 picks a free one")
	cmd.Flags().Int64Var(&flags.seed, "seed", 0, "repeat the faults of seed `N` (default: the config's, or a new one)")
	cmd.Flags().StringVar(&flags.runDir, "run-dir", "", "keep the new ledger in `DIR`")
	return cmd
}

func serveDebug(cmd *cobra.Command, cfg *config.Config, listener net.Listener, replayed []shim.Server, options shim.Options) error {
	redactor, err := cfg.Redactor()
	if err != nil {
		return err
	}
	page, err := debugger.New(debugger.Options{Run: options.Run, Redactor: redactor, Recording: cfg.Replay})
	if err != nil {
		return noVerdict(err)
	}
	options.Intercept = page.Intercept
	served := gateway.New(replayed, options, "")
	served.Mount("/", page)
	if err := served.StartAll(); err != nil {
		return noVerdict(err)
	}
	page.Paths = served.Paths()
	cmd.PrintErrf("toolfault: replaying %s\n", cfg.Replay)
	for _, path := range page.Paths {
		cmd.PrintErrf("toolfault: listening on http://%s%s\n", listener.Addr(), path)
	}
	cmd.PrintErrf("toolfault: open http://%s%s\n", listener.Addr(), page.Link())

	defer proc.InBackground(cmd.Context(), page.Watch)()
	return served.Serve(cmd.Context(), listener)
}

// loadForDebug loads the config, with the recording in place of its servers.
func loadForDebug(configPath string, args []string, runDir string) (*config.Config, error) {
	cfg, err := config.Load(configPath)
	if err != nil {
		return nil, err
	}
	var source string
	if len(args) > 0 && args[0] != "" {
		source, err = store.Locate(args[0], cfg.Dir)
	} else {
		source, err = store.LatestRecording(cfg.Dir, debugLabel)
	}
	if err != nil {
		return nil, err
	}
	if fileio.SameFile(runDir, store.LedgerOf(source)) {
		return nil, errors.New("--run-dir is the run to replay, which new calls would change; choose another directory")
	}
	cfg.Replay, err = filepath.Abs(source)
	return cfg, err
}
