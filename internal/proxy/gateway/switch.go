package gateway

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/resume"
	"github.com/toolfault/toolfault/internal/wait"
)

var (
	errNoTrial       = errors.New("no trial is running")
	errSeveralTrials = errors.New("several trials are open, so this address can't tell which is meant; use each trial's own mcp_url, or end the others")
)

// A Switch gives the gateways of successive trials one address. An agent's MCP
// session outlives them: it is opened anew at each gateway that the agent uses it on.
type Switch struct {
	home *Line
	// open ends when the switch stops serving.
	open     context.Context
	stop     context.CancelFunc
	sessions sessions
	// lastRefusal is when a request last found no trial, in Unix nanoseconds.
	lastRefusal atomic.Int64

	mu    sync.Mutex
	lines []*Line
	// attached is closed, and replaced, when a line is added.
	attached chan struct{}
}

// NewSwitch returns a switch in front of home, which takes all but the MCP and model
// endpoints, and those too while no trial is attached. If home has neither servers nor
// a model, calls are refused then, and other MCP messages wait for the next trial.
func NewSwitch(home *Gateway) *Switch {
	s := &Switch{home: &Line{gateway: home}, attached: make(chan struct{})}
	s.open, s.stop = context.WithCancel(context.Background())
	return s
}

// Serve answers on listener until ctx ends, then stops the home gateway's servers.
func (s *Switch) Serve(ctx context.Context, listener net.Listener) error {
	defer s.stop()
	defer context.AfterFunc(ctx, s.stop)()
	return s.home.gateway.serve(ctx, listener, s)
}

// Attach sends the agent's requests to a trial's line, until that is closed.
func (s *Switch) Attach(line *Line) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lines = append(s.lines, line)
	close(s.attached)
	s.attached = make(chan struct{})
}

// AwaitQuiet returns once no request has found no trial for a second. It keeps the
// calls of a service that is still at work on one trial out of the next.
func (s *Switch) AwaitQuiet(ctx context.Context) {
	const quiet, limit = time.Second, 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for left := quiet; left > 0 && wait.Sleep(ctx, left) == nil; {
		left = quiet - time.Since(time.Unix(0, s.lastRefusal.Load()))
	}
}

// current returns the line that takes the agent's requests. With errNoTrial, attached closes when there may be one.
func (s *Switch) current() (_ *Line, attached <-chan struct{}, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch s.lines = slices.DeleteFunc(s.lines, (*Line).isClosed); {
	case len(s.lines) == 1:
		return s.lines[0], nil, nil
	case len(s.lines) > 1:
		return nil, nil, errSeveralTrials
	case len(s.home.gateway.servers) == 0 && s.home.gateway.model == nil:
		return nil, s.attached, errNoTrial
	}
	return s.home, nil, nil
}

func (s *Switch) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case strings.HasPrefix(r.URL.Path+"/", "/mcp/"):
		s.serveMCP(w, r)
	case llm.Serves(r.URL.Path):
		if line, _, err := s.current(); err != nil {
			s.lastRefusal.Store(time.Now().UnixNano())
			Refuse(w, http.StatusBadRequest, err.Error()) // a status that clients don't retry, into the next trial
		} else {
			line.ServeHTTP(w, r)
		}
	default:
		s.home.gateway.ServeHTTP(w, r)
	}
}

func (s *Switch) serveMCP(w http.ResponseWriter, r *http.Request) {
	m := peek(r)
	// A message that can't be read here may be a call, and one that waited would count against the next trial.
	mayWait := r.Method != http.MethodPost || m.Method != "" && !call.IsCall(m.Method) || m.IsResponse()
	line, attached, err := s.current()
	for errors.Is(err, errNoTrial) && mayWait && s.open.Err() == nil {
		select {
		case <-attached:
		case <-s.open.Done():
		case <-r.Context().Done():
			return
		}
		line, attached, err = s.current()
	}
	switch {
	case err == nil:
		s.serveInSession(w, r, m, line)
	case m.IsRequest():
		// An HTTP error would end the whole session of some clients.
		s.lastRefusal.Store(time.Now().UnixNano())
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(wire.OwnErrorMessage(m.ID, wire.InternalError, err.Error()))
	default:
		Refuse(w, http.StatusServiceUnavailable, err.Error())
	}
}

// peek parses the start of a request's body, and leaves all of it to be read.
func peek(r *http.Request) wire.Message {
	if r.Method != http.MethodPost {
		return wire.Message{}
	}
	var start bytes.Buffer
	start.Grow(int(min(max(r.ContentLength, 0), resume.MaxMessage)) + bytes.MinRead)
	_, _ = start.ReadFrom(io.LimitReader(r.Body, resume.MaxMessage)) // the next reader meets the error too
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start.Bytes()), r.Body), r.Body}
	return wire.Parse(start.Bytes())
}
