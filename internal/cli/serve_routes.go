package cli

import (
	"errors"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolfault/toolfault/internal/agentbreak"
	"github.com/toolfault/toolfault/internal/proxy/gateway"
	"github.com/toolfault/toolfault/internal/store"
)

const scoreRoute = "/_toolfault/score"

// serveRoutes are the routes on which serve reports about its own run.
type serveRoutes struct {
	*openShim
	view *agentbreak.View
}

// newServeRoutes takes what a reset calls to start the schedules over.
func newServeRoutes(o *openShim, board *agentbreak.Scoreboard, restart func()) *serveRoutes {
	return &serveRoutes{o, agentbreak.NewView(board, o.Run.Dir(), func() []string { return store.NewestFirst(o.cfg.Dir) }, restart)}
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
		agentbreak.WriteError(w, http.StatusNotFound, "no such route; try "+scoreRoute+" or "+trialsRoute)
		return
	case r.Method == http.MethodPost:
		scorer.answer = "-"
		scorer.SetIn(http.MaxBytesReader(w, r.Body, int64(s.MaxMessageSize)))
	case r.Method != http.MethodGet:
		w.Header().Set("Allow", "GET, POST")
		agentbreak.WriteError(w, http.StatusMethodNotAllowed, scoreRoute+" takes GET, or POST with the agent's answer")
		return
	}
	_, result, err := scorer.judge(s.Run.Dir(), s.cfg)
	var tooLarge *http.MaxBytesError
	switch {
	case errors.As(err, &tooLarge):
		agentbreak.WriteError(w, http.StatusRequestEntityTooLarge, "the answer is larger than --max-message-size")
	case err != nil:
		agentbreak.WriteError(w, http.StatusUnprocessableEntity, err.Error())
	default:
		respondJSON(w, http.StatusOK, result)
	}
}
