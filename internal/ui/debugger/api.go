package debugger

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"time"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/proxy/gateway"
)

// ServeHTTP serves the page at / and its API under /api/. It must stand behind
// gateway.Protect, which refuses a foreign Host.
func (d *Debugger) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d.page.setSecurityHeaders(w.Header())
	switch r.URL.Path {
	case "/":
		d.page.ServeHTTP(w, r)
	case "/api/setup":
		serveJSON(d, w, r, func(struct{}) (setup, error) {
			kinds := slices.DeleteFunc(faults.Kinds(), func(k faults.Kind) bool { return !k.HitsTools() })
			return setup{d.Recording, d.Run.Dir(), d.Paths, kinds, maxRows}, nil
		})
	case "/api/state":
		serveJSON(d, w, r, func(seen cursor) (state, error) { return d.stateAfter(r.Context(), seen), nil })
	case "/api/hold":
		serveJSON(d, w, r, func(asked rule) (struct{}, error) { return struct{}{}, d.setRule(asked) })
	case "/api/release":
		serveJSON(d, w, r, func(asked choice) (struct{}, error) { return struct{}{}, d.release(asked) })
	default:
		gateway.Refuse(w, http.StatusNotFound, "no such endpoint; the page is at / and MCP at /mcp")
	}
}

// checkRequest returns a status and a reason if a request does not come from the debug page.
// gateway.Protect isn't enough, as it admits pages on other loopback ports. Even reads are POSTs, since
// only those are sure to carry an Origin.
func (d *Debugger) checkRequest(r *http.Request) (status int, reason string) {
	site := r.Header.Get("Sec-Fetch-Site")
	contentType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	switch {
	case r.Method != http.MethodPost:
		return http.StatusMethodNotAllowed, "the API takes only POST"
	case r.Header.Get("Origin") != "http://"+r.Host || site != "" && site != "same-origin":
		return http.StatusForbidden, "only the debug page itself may use this API"
	case contentType != "application/json":
		return http.StatusUnsupportedMediaType, "the API takes only application/json"
	case subtle.ConstantTimeCompare([]byte(r.Header.Get(gateway.TokenHeader)), []byte(d.token)) != 1:
		return http.StatusUnauthorized, "open the link that 'toolfault debug' printed"
	}
	return 0, ""
}

func serveJSON[In, Out any](d *Debugger, w http.ResponseWriter, r *http.Request, do func(In) (Out, error)) {
	if status, reason := d.checkRequest(r); status != 0 {
		gateway.Refuse(w, status, reason)
		return
	}
	var in In
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)).Decode(&in); err != nil {
		gateway.Refuse(w, http.StatusBadRequest, fmt.Sprintf("the request can't be read: %v", err))
		return
	}
	out, err := do(in)
	if err != nil {
		gateway.Refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(out) // it fails only if the page has gone
}

// setup is what doesn't change while the page is open.
type setup struct {
	Recording string        `json:"recording"`
	Run       string        `json:"run"`
	Paths     []string      `json:"paths"`
	Kinds     []faults.Kind `json:"kinds"`
	MaxRows   int           `json:"most_rows"`
}

// A cursor says how much of the state a page has already received.
type cursor struct {
	Version int `json:"version"`
	Total   int `json:"total"`
}

type state struct {
	cursor
	Rule     rule        `json:"rule"`
	Held     []*heldCall `json:"held"`
	UnderWay []openCall  `json:"under_way"`
	// Rows are those that the page has yet to see.
	Rows    []row  `json:"rows"`
	Problem string `json:"problem"`
	Stopped bool   `json:"stopped"`
}

const longPollTimeout = 25 * time.Second

// stateAfter is a long poll. It returns the state once it differs from what the page has seen, or
// after a timeout.
func (d *Debugger) stateAfter(ctx context.Context, seen cursor) state {
	d.mu.Lock()
	defer d.mu.Unlock()
	if seen.Version == d.version && !d.stopped {
		changed := d.changed
		d.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		case <-time.After(longPollTimeout):
		}
		d.mu.Lock()
	}
	unseen := min(max(d.total-seen.Total, 0), len(d.rows))
	return state{cursor{d.version, d.total}, d.rule, slices.Clone(d.held), d.waiting(), slices.Clone(d.rows[len(d.rows)-unseen:]), d.problem, d.stopped}
}
