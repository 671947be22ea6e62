package main

import (
	"errors"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/agentbreak"
	"github.com/toolfault/toolfault/internal/clock"
	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/gateway"
	"github.com/toolfault/toolfault/internal/servers"
	"github.com/toolfault/toolfault/shim"
)

const scoreRoute = "/_toolfault/score"

// serveRoutes are the routes on which serve reports about its own run.
type serveRoutes struct {
	cmd        *cobra.Command
	cfg        *config.Config
	dir        string
	answerSize int64
	view       *agentbreak.View
}

// newServeRoutes replaces the engine in o with one whose schedules a reset restarts.
func newServeRoutes(cmd *cobra.Command, cfg *config.Config, flags *shimFlags, o *shim.Options, served []shim.Server) (*serveRoutes, error) {
	scenarios, err := flags.scenarios(cfg)
	if err != nil {
		return nil, err
	}
	state := &agentbreak.RestartableState{Run: o.Run}
	settings := faults.Options{Seed: o.Run.Seed(), State: state}
	if servers.SkipsWaits(scenarios, served) {
		var virtual clock.Virtual
		if err := virtual.Share(o.Run); err != nil {
			return nil, noVerdict(err)
		}
		settings.Now, settings.Sleep = virtual.Now, virtual.Sleep
	}
	engine, err := faults.New(scenarios, settings)
	if err != nil {
		return nil, err
	}
	o.Faults = engine
	view := agentbreak.NewView(o.Run.Dir(), func() []string { return newestFirst(cfg.Dir) }, state.Restart)
	return &serveRoutes{cmd: cmd, cfg: cfg, dir: o.Run.Dir(), answerSize: int64(o.MaxMessageSize), view: view}, nil
}

func (s *serveRoutes) mount(g *gateway.Gateway) {
	g.Mount(agentbreak.RoutePrefix, s.view)
	g.Mount("/_toolfault", http.HandlerFunc(s.score))
}

func (s *serveRoutes) summarize() {
	if err := s.view.WriteSummary(s.cmd.ErrOrStderr()); err != nil {
		printWarning(s.cmd, "no summary: "+err.Error())
	}
}

// score judges the whole run, whatever resets it had. A POST's body is the answer.
func (s *serveRoutes) score(w http.ResponseWriter, r *http.Request) {
	scorer := &scoreCommand{Command: &cobra.Command{}, task: r.URL.Query().Get("task")}
	scorer.SetContext(r.Context())
	scorer.SetErr(s.cmd.ErrOrStderr())
	switch {
	case strings.TrimSuffix(r.URL.Path, "/") != scoreRoute:
		agentbreak.WriteError(w, http.StatusNotFound, "no such route; try "+scoreRoute)
		return
	case r.Method == http.MethodPost:
		scorer.answer = "-"
		scorer.SetIn(http.MaxBytesReader(w, r.Body, s.answerSize))
	case r.Method != http.MethodGet:
		w.Header().Set("Allow", "GET, POST")
		agentbreak.WriteError(w, http.StatusMethodNotAllowed, scoreRoute+" takes GET, or POST with the agent's answer")
		return
	}
	_, result, err := scorer.judge(s.dir, s.cfg)
	var tooLarge *http.MaxBytesError
	switch {
	case errors.As(err, &tooLarge):
		agentbreak.WriteError(w, http.StatusRequestEntityTooLarge, "the answer is larger than --max-message-size")
	case err != nil:
		agentbreak.WriteError(w, http.StatusUnprocessableEntity, err.Error())
	default:
		w.Header().Set("Content-Type", "application/json")
		_ = writeJSON(w, result) // it fails only if the client has gone
	}
}
