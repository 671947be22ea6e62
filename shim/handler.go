package shim

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/guard"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/proxy/upstream"
)

// A Handler serves one server over streamable HTTP, at whatever path it is
// mounted. It checks neither Origin nor Host nor who is asking.
type Handler struct {
	relay *relay
	// origin is the scheme and host of the server's URL, or "" if it has none.
	origin string

	admitting sync.RWMutex
	closed    bool
}

// NewHandler starts the server's command, or prepares its URL.
func NewHandler(server Server, o Options) (*Handler, error) {
	if _, err := guard.Parse(server.Guards); err != nil {
		return nil, err
	}
	h := &Handler{relay: newRelay(server, o, true)}
	config := server.upstream()
	h.origin = config.Origin()
	var primary upstream.Connection
	primary, err := upstream.Serve(config, h.relay.Settings)
	if err != nil && server.Fallback == nil {
		return nil, err
	} else if err != nil {
		h.relay.Warn("%v", err)
		primary = upstream.Unavailable(err)
	}
	h.relay.attach(primary)
	return h, nil
}

// ServeHTTP answers one request of the streamable HTTP transport.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	out := newResponder()
	// The request's context is not used, because a call may outlive its first
	// response.
	x := exchange.New(context.Background(), h.relay.rounds.Watch(out, r.Header), nil, nil)
	x.RawQuery, x.Queued = r.URL.RawQuery, true
	err := h.read(r, x)
	out.id = wire.Parse(x.Body).ID

	h.admitting.RLock()
	switch {
	case h.closed:
		x.Finish(exchange.Refused(out.id, http.StatusServiceUnavailable, wire.InternalError, exchange.ErrClosing))
	case err != nil:
		x.Finish(exchange.Refused(nil, http.StatusBadRequest, wire.ParseError, err))
	case r.Method == http.MethodPost:
		h.relay.start(x)
	default:
		h.relay.handlers.Go(func() { x.Finish(h.control(x, r.Method)) })
	}
	h.admitting.RUnlock()

	if answered := out.writeTo(r.Context(), w, x.MarkDelivered); !answered {
		// A shim that shuts down breaks the connection itself, and the agent has cancelled nothing.
		if !h.isClosed() {
			x.GiveUp(context.Canceled)
		}
		x.MarkUndelivered()
	}
}

func (h *Handler) isClosed() bool {
	h.admitting.RLock()
	defer h.admitting.RUnlock()
	return h.closed
}

func (h *Handler) control(x *exchange.Exchange, method string) call.Reply {
	defer x.GiveUp(nil)
	var send call.Stage = call.StageFunc(func(ctx context.Context, _ *call.Call) call.Reply {
		return h.relay.conn.(upstream.Endpoint).Control(ctx, method, x.Header, x)
	})
	switch method {
	case http.MethodDelete: // it passes also for a session that a fault has ended, so that the server frees it
		h.relay.held.LandSession(exchange.SessionOf(x.Header))
	case http.MethodGet:
		send = h.relay.withLastingFaults(send)
	}
	return send.RoundTrip(x.Context(), h.relay.describe(x, wire.Message{}))
}

// read fills x with the whole body, and with the header as the server should get
// it.
func (h *Handler) read(r *http.Request, x *exchange.Exchange) (err error) {
	x.Header = r.Header.Clone()
	wire.DropHopHeaders(x.Header)
	if _, given := x.Header["User-Agent"]; !given {
		x.Header.Set("User-Agent", "") // or the transport would add its own
	}
	if h.origin != "" && x.Header.Get("Origin") == "http://"+r.Host {
		x.Header.Set("Origin", h.origin)
	}

	x.Body, err = wire.ReadRequest(r.Body, r.ContentLength, x.Header, h.relay.Limit)
	if errors.As(err, &x.TooLarge) {
		x.Body, err = x.TooLarge.Outline, nil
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
