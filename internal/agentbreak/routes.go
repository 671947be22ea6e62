package agentbreak

import (
	"encoding/json"
	"net/http"
	"strings"
)

// RoutePrefix is the path under which a View answers.
const RoutePrefix = "/_agentbreak/"

// A View answers AgentBreak's routes. It is safe for concurrent use.
type View struct {
	board   *Scoreboard
	dir     string
	stored  func() []string
	restart func()
}

// NewView shows the board of the run in dir. stored lists the directories of the history,
// newest first, and restart is called on each reset.
func NewView(board *Scoreboard, dir string, stored func() []string, restart func()) *View {
	return &View{board: board, dir: dir, stored: stored, restart: restart}
}

type recentRequests[T any] struct {
	Requests []T `json:"recent_requests"`
}

func (v *View) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	route := strings.TrimPrefix(strings.TrimSuffix(r.URL.Path, "/"), RoutePrefix)
	var handle http.HandlerFunc
	method := http.MethodGet
	switch id, isRun := strings.CutPrefix(route, "history/"); {
	case route == "scorecard", route == "llm-scorecard":
		handle = showPart(v, func(t *tally) modelScorecard { return t.model })
	case route == "mcp-scorecard":
		handle = showPart(v, func(t *tally) mcpScorecard { return t.mcp })
	case route == "requests", route == "llm-requests":
		handle = showPart(v, func(t *tally) recentRequests[modelRequest] { return recentRequests[modelRequest]{t.modelRequests} })
	case route == "mcp-requests":
		handle = showPart(v, func(t *tally) recentRequests[mcpRequest] { return recentRequests[mcpRequest]{t.mcpRequests} })
	case route == "history":
		handle = v.listHistory
	case isRun:
		handle = func(w http.ResponseWriter, _ *http.Request) { v.showStored(w, id) }
	case route == "reset":
		handle, method = v.reset, http.MethodPost
	default:
		WriteError(w, http.StatusNotFound, "no such route; under "+RoutePrefix+" are scorecard, mcp-scorecard, requests, mcp-requests, history and reset")
		return
	}
	if r.Method != method {
		w.Header().Set("Allow", method)
		WriteError(w, http.StatusMethodNotAllowed, r.URL.Path+" takes "+method)
		return
	}
	handle(w, r)
}

func showPart[Part any](v *View, part func(*tally) Part) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		// It is encoded first, so that a slow client holds up no call.
		var body json.RawMessage
		v.board.read(func(t *tally) { body, _ = json.Marshal(part(t)) }) // a tally holds only valid JSON
		respond(w, http.StatusOK, body)
	}
}

func (v *View) reset(w http.ResponseWriter, _ *http.Request) {
	v.board.reset()
	v.restart()
	respond(w, http.StatusOK, map[string]string{"status": "reset"})
}

// WriteError answers with an error in the shape that AgentBreak's routes use.
func WriteError(w http.ResponseWriter, status int, reason string) {
	respond(w, status, map[string]string{"error": reason})
}

func respond[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the client has gone
}
