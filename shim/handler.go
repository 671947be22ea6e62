package shim

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

// A Handler serves one server over streamable HTTP, at whatever path it is
// mounted. It checks neither Origin nor Host nor who is asking.
type Handler struct {
	relay *relay
	// origin is the server's own, or "" for a command.
	origin string

	admitting sync.RWMutex
	closed    bool
}

// NewHandler starts the server's command, or prepares its URL.
func NewHandler(server Server, o Options) (*Handler, error) {
	h := &Handler{relay: newRelay(server, o, true)}
	primary, err := h.connect(server)
	if err != nil && server.Fallback == nil {
		return nil, err
	} else if err != nil {
		h.relay.warn("%v", err)
		primary = absent{err}
	}
	h.relay.attach(primary)
	return h, nil
}

func (h *Handler) connect(server Server) (upstream, error) {
	s := h.relay.settings
	if server.Offline != nil {
		return inside{server.Offline(s.run)}, nil
	}
	if server.URL == "" {
		open := func(http.Header) (channel, error) { return startProcess(server, s) }
		first, err := open(nil)
		if err != nil {
			return nil, err
		}
		return newBridge(s, first, open), nil
	}
	r, err := newRemote(server, s)
	if err != nil {
		return nil, err
	}
	h.origin = r.url.Scheme + "://" + r.url.Host
	return newDetector(r, streamable{r}, func(first *eventSource) upstream {
		return newBridge(s, first, func(header http.Header) (channel, error) { return openEventSource(r, header) })
	}), nil
}

// ServeHTTP answers one request of the streamable HTTP transport.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	out := newResponder()
	// Not the request's context: a call may outlive the response that began it.
	x := newExchange(context.Background(), out, nil, nil)
	x.query = r.URL.RawQuery
	err := h.read(r, x)
	out.id = wire.Parse(x.body).ID

	h.admitting.RLock()
	switch {
	case h.closed:
		x.conclude(refused(out.id, http.StatusServiceUnavailable, wire.InternalError, errClosing))
	case err != nil:
		x.conclude(refused(nil, http.StatusBadRequest, wire.ParseError, err))
	case r.Method == http.MethodPost:
		h.relay.start(x)
	default:
		h.relay.handlers.Go(func() { x.conclude(h.control(x, r.Method)) })
	}
	h.admitting.RUnlock()

	if answered := out.pump(r.Context(), w); !answered {
		x.giveUp(context.Canceled)
		x.undelivered()
	}
}

func (h *Handler) control(x *exchange, method string) call.Reply {
	defer x.giveUp(nil)
	return h.relay.upstream.(endpoint).control(x.ctx, method)
}

// read takes the whole body before anything is sent on, and the header as the
// server is to see it.
func (h *Handler) read(r *http.Request, x *exchange) (err error) {
	x.header = r.Header.Clone()
	wire.DropHopHeaders(x.header)
	if _, given := x.header["User-Agent"]; !given {
		x.header.Set("User-Agent", "") // or the transport would add its own
	}
	if h.origin != "" && x.header.Get("Origin") == "http://"+r.Host {
		x.header.Set("Origin", h.origin)
	}

	x.body, err = wire.ReadRequest(r.Body, r.ContentLength, x.header, h.relay.limit)
	if errors.As(err, &x.tooLarge) {
		x.body, err = x.tooLarge.Outline, nil
	}
	return err
}

// Close stops the server's processes and connections, and answers what is pending.
func (h *Handler) Close() error {
	h.admitting.Lock()
	h.closed = true
	h.admitting.Unlock()
	h.relay.close()
	return nil
}
