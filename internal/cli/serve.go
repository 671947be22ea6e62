package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/agentbreak"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/experiment/trial"
	"github.com/toolfault/toolfault/internal/llm"
	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/proxy/gateway"
	"github.com/toolfault/toolfault/internal/proxy/servers"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

func newServeCommand() *cobra.Command {
	var (
		upstream      upstreamFlags
		flags         shimFlags
		listen, token string
		verbose       bool
	)
	cmd := &cobra.Command{
		Use:   "serve [flags] [-- COMMAND [ARG...] | --url URL | --server NAME | --replay RUN | --mock FILE]",
		Short: "Stand in front of servers on streamable HTTP, and of the model's API",
		Long: `Stand in front of servers on streamable HTTP.

Each server is at /mcp/NAME, and the first also at /mcp. With none named, all of the config's are served.
With an llm block or a scenario for the model, OpenAI's and Anthropic's endpoints are under /v1.
The run's verdict so far is at /_toolfault/score, and AgentBreak's scorecards are under /_agentbreak/.
A test can begin a trial with chosen faults at /_toolfault/trials, and get its verdict.
With no toolfault.yaml, the files in .agentbreak/ are used.

The 503s of mcp-tool-failures are real HTTP statuses here, and they end the Python client's whole
connection. To test an agent built on it, use mcp-tool-errors.`,
		Example: `  toolfault serve --preset mcp-tool-errors --url http://127.0.0.1:3001/mcp
  toolfault serve --listen 127.0.0.1:5005 -- npx -y @modelcontextprotocol/server-memory`,
		RunE: func(cmd *cobra.Command, args []string) error {
			token = cmp.Or(token, os.Getenv(gateway.TokenVariable))
			cfg, err := upstream.load(cmd, args)
			if err != nil {
				return err
			}
			printConfigWarnings(cmd, cfg)
			if listen, err = listenAddress(cmd, cfg, listen, token); err != nil {
				return err
			}
			model, err := flags.model(cfg, &upstream.Resolver)
			if err != nil {
				return err
			}
			var served []shim.Server
			if model == nil || upstream.given(args) || len(cfg.Servers) > 0 || cfg.Replay != "" {
				if served, err = upstream.chooseAll(cfg, args); errors.Is(err, errNoServer) {
					return fmt.Errorf("%w. For a model alone, give --fault KIND:llm_chat or --preset standard", err)
				} else if err != nil {
					return err
				}
			}
			listener, err := listenOn(listen)
			if err != nil {
				return err
			}
			defer listener.Close()
			var state agentbreak.RestartableState
			board := agentbreak.NewScoreboard()
			opened, err := flags.open(cmd, cfg, servers.Setup{
				Ledger: ledger.Options{Secrets: append(upstream.Secrets.Values(), token), Ended: board.Add}, Served: served,
				State: func(run *ledger.Run) faults.State { state.Run = run; return &state },
			})
			if err != nil {
				return err
			}
			defer opened.close()
			proc.ReserveHeap(cmd.Context())
			front, routes := gateway.New(served, opened.Options, token), newServeRoutes(opened, board, state.Restart)
			routes.mount(front)
			upstream.Secrets.Add(gateway.TokenVariable, token)
			address := gateway.NewSwitch(front)
			trials := newTrialsAPI(cmd.Context(), trial.Host{
				Config: cfg, Servers: served, Model: model, Secrets: upstream.Secrets, MaxCalls: defaultMaxCalls, MaxMessageSize: opened.MaxMessageSize,
			}, opened.Run.Dir(), address)
			defer trials.close()
			front.Mount(trialsRoute, trials)
			if model != nil {
				if err := front.ServeModel(*model); err != nil {
					return err
				}
			}
			if err := front.StartAll(); err != nil {
				return noVerdict(err)
			}
			for _, path := range front.Paths() {
				cmd.PrintErrf("toolfault: listening on http://%s%s\n", listener.Addr(), path)
			}
			defer routes.summarize()
			if verbose {
				defer printCalls(cmd, opened.Run.Dir())()
			}
			return address.Serve(cmd.Context(), listener)
		},
	}
	upstream.bind(cmd)
	upstream.bindRelay(cmd)
	upstream.bindAgentBreak(cmd, config.AgentBreakFiles{})
	flags.bind(cmd)
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:5005", "`HOST:PORT` to listen on; port 0 picks a free one")
	cmd.Flags().StringVar(&token, "token", "", "demand this bearer `TOKEN`, as any address but loopback must (default $TOOLFAULT_TOKEN)")
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "print a line for each call")
	return cmd
}

// model returns where calls to a model go: nil if nowhere, and the mock if only
// a scenario asks for one.
func (s *shimFlags) model(cfg *config.Config, resolver *servers.Resolver) (*llm.Upstream, error) {
	scenarios, err := s.scenarios(cfg)
	if err != nil || cfg.LLM == nil && servers.HitsModels(scenarios) {
		return &llm.Upstream{}, err
	}
	return resolver.Model(cfg)
}

func listenOn(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, noVerdict(fmt.Errorf("%w; choose another address with --listen", err))
	}
	return listener, nil
}

// chooseAll returns the server that the command line names, or else all of the config's.
func (u *upstreamFlags) chooseAll(cfg *config.Config, args []string) ([]shim.Server, error) {
	offered, err := u.Offered(cfg)
	if err != nil {
		return nil, err
	}
	if u.given(args) || len(offered) < 2 {
		server, err := u.choose(cfg, args)
		return []shim.Server{server}, err
	}
	if u.name != "" || u.remote.hasOptions() || u.fallbackURL != "" {
		return nil, errors.New("--name, --header, --transport and --fallback-url are for one server; choose it with --server")
	}
	var servers []shim.Server
	for _, name := range offered {
		server, err := u.Named(cfg, name)
		if err != nil {
			return nil, err
		}
		servers = append(servers, server)
	}
	return servers, nil
}
