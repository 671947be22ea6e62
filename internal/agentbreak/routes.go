package agentbreak

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"

	"github.com/toolfault/toolfault/ledger"
)

// RoutePrefix is the path under which a View answers.
const RoutePrefix = "/_agentbreak/"

// A View answers AgentBreak's routes from a ledger, which it never changes. It
// is safe for concurrent use.
type View struct {
	dir     string
	stored  func() []string
	restart func()

	mu sync.Mutex
	// resetSeq is the number of the last call before the latest reset. Calls up to it are not shown.
	resetSeq int
}

// NewView shows the run in dir. stored lists the directories of the history,
// newest first, and restart is called on each reset.
func NewView(dir string, stored func() []string, restart func()) *View {
	return &View{dir: dir, stored: stored, restart: restart}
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
		if t, err := v.current(); err != nil {
			WriteError(w, http.StatusInternalServerError, err.Error())
		} else {
			respond(w, http.StatusOK, part(t))
		}
	}
}

func (v *View) current() (*tally, error) {
	v.mu.Lock()
	hidden := v.resetSeq
	v.mu.Unlock()
	return tallyOf(ledger.Read(v.dir, nil), hidden)
}

func (v *View) reset(w http.ResponseWriter, _ *http.Request) {
	t, err := v.current()
	if err != nil {
		WriteError(w, http.StatusInternalServerError, err.Error())
		return
	}
	v.mu.Lock()
	v.resetSeq = max(v.resetSeq, t.lastSeq)
	v.mu.Unlock()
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
