package upstream

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// An httpClient is the upstream for streamable HTTP when the agent isn't on
// HTTP. It does what the agent's transport would: it keeps the session, writes
// the headers, and listens on the GET stream.
type httpClient struct {
	streamable
	unsolicited func(frame []byte)
	catalog     *discover.Catalog
	// handshake is held during an initialize, because later messages need its session.
	handshake sync.RWMutex
	listTools sync.Once

	mu                sync.Mutex
	session, revision string
	// initRequest is the agent's initialize, kept to open another session.
	initRequest   []byte
	health        sessionHealth
	stopListening context.CancelFunc
}

type sessionHealth int

const (
	alive sessionHealth = iota
	// doubtful follows a 400, which many servers answer to a session that they don't know, and all to a bad request.
	doubtful
	expired
)

func newHTTPClient(r *remote, unsolicited func([]byte)) *httpClient {
	return &httpClient{streamable: streamable{remote: r}, unsolicited: unsolicited, catalog: discover.NewCatalog(nil), stopListening: func() {}}
}

func (h *httpClient) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	switch {
	case len(wire.Trim(c.Body)) == 0:
		return exchange.Accepted()
	case c.Method == exchange.MethodInitialize:
		h.handshake.Lock()
		defer h.handshake.Unlock()
	case !wire.Parse(c.Body).IsResponse(): // the server may be waiting for one to finish the handshake
		h.renewSession(ctx)
	}
	if c.Stateless && c.Method == call.ToolsCall && c.Tool.InputSchema == nil {
		described := *c
		described.Tool.InputSchema = h.inputSchema(ctx, c)
		c = &described
	}
	return h.post(ctx, c)
}

func (h *httpClient) post(ctx context.Context, c *call.Call) call.Reply {
	sent := *c
	sent.Body = wire.Trim(c.Body)
	sent.Header = h.header(c.Method != exchange.MethodInitialize && !c.Stateless)
	if c.Stateless {
		MirrorInHeader(sent.Header, c.Body, c.Tool.InputSchema)
	}
	reply := h.streamable.RoundTrip(ctx, &sent)

	h.mu.Lock()
	defer h.mu.Unlock()
	switch session := exchange.SessionOf(sent.Header); {
	case reply.Status == http.StatusNotFound && session != "" && session == h.session:
		h.health = expired
	case reply.Status == http.StatusBadRequest && session != "" && session == h.session:
		h.health = max(h.health, doubtful)
	case c.Method == exchange.MethodInitialize && reply.Effect == call.Committed:
		h.session, h.initRequest, h.health = exchange.SessionOf(reply.Header), c.Body, alive
		h.revision = rawjson.Text(rawjson.Field(wire.Parse(reply.Body).Result, "protocolVersion"))
	case c.Stateless && reply.Effect == call.Committed && h.initRequest == nil:
		h.revision = sent.Header.Get(mcp.HeaderProtocolVersion)
	case c.Method == exchange.MethodInitialized && reply.Status/100 == 2:
		h.stopListening()
		var listening context.Context
		listening, h.stopListening = context.WithCancel(h.lifetime)
		go h.listen(listening, sent.Header.Clone())
	}
	if c.Method == exchange.MethodToolsList && reply.Effect == call.Committed {
		h.catalog.Learn(wire.Parse(reply.Body).Result)
	}
	if c.ID == nil && c.Method != "" && reply.Err == nil && reply.Status >= http.StatusBadRequest {
		h.Warn("%s refused %s with status %d", safeURL(h.url), c.Method, reply.Status)
	}
	return reply
}

func (h *httpClient) header(inSession bool) http.Header {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, " + wire.EventStream}}
	h.mu.Lock()
	defer h.mu.Unlock()
	if inSession && h.session != "" {
		header.Set(mcp.HeaderSessionID, h.session)
	}
	if inSession && h.revision != "" {
		header.Set(mcp.HeaderProtocolVersion, h.revision)
	}
	return header
}

// renewSession waits for a handshake that is under way. If the session has expired
// it repeats the agent's handshake, since an agent on stdio can't know that it
// should. The request that found the session expired is not sent again.
func (h *httpClient) renewSession(ctx context.Context) {
	state := func() (sessionHealth, []byte) {
		h.mu.Lock()
		defer h.mu.Unlock()
		return h.health, h.initRequest
	}
	h.handshake.RLock()
	health, _ := state()
	h.handshake.RUnlock()
	if health == alive {
		return
	}
	h.handshake.Lock()
	defer h.handshake.Unlock()
	ctx, cancel := context.WithTimeout(ctx, OwnRequestTimeout)
	defer cancel()
	if health, _ = state(); health == doubtful {
		h.checkSession(ctx)
	}
	health, initRequest := state()
	if health != expired {
		return
	}
	if post := call.StageFunc(h.post); exchange.SendOwn(ctx, post, initRequest, h.unsolicited).Effect == call.Committed {
		h.Warn("the session with %s had expired; opened a new one", safeURL(h.url))
		exchange.SendOwn(ctx, post, []byte(initializedMessage), h.unsolicited)
	}
}

// checkSession settles a doubt with a ping, since replacing a live session would lose the server's state.
// The next 400 raises the doubt again.
func (h *httpClient) checkSession(ctx context.Context) {
	reply := exchange.SendOwn(ctx, call.StageFunc(h.post), []byte(pingMessage), h.unsolicited)
	refused := reply.Status == http.StatusBadRequest || reply.Status == http.StatusNotFound
	h.mu.Lock()
	defer h.mu.Unlock()
	h.health = alive
	if refused && wire.Parse(reply.Body).ErrorCode() != wire.MethodNotFound {
		h.health = expired
	}
}

const (
	// OwnRequestTimeout bounds the wait for a request that the shim makes for itself.
	OwnRequestTimeout  = 10 * time.Second
	pingMessage        = `{"jsonrpc":"2.0","id":"toolfault-ping","method":"ping"}`
	initializedMessage = `{"jsonrpc":"2.0","method":"` + exchange.MethodInitialized + `"}`
)

// inputSchema finds the schema that says which arguments go into headers. If
// the agent calls a tool that it never listed, the tools are listed for it.
func (h *httpClient) inputSchema(ctx context.Context, c *call.Call) []byte {
	if tool, listed := h.catalog.Tool(c.Tool.Name); listed {
		return tool.InputSchema
	}
	h.listTools.Do(func() {
		ctx, cancel := context.WithTimeout(ctx, OwnRequestTimeout)
		defer cancel()
		meta, page := rawjson.Field(wire.Parse(c.Body).Params, "_meta"), 0
		ListAllTools(h.catalog, func(params []byte) call.Reply {
			page++
			list := wire.RequestMessage(fmt.Appendf(nil, `"list-%d"`, page), exchange.MethodToolsList, rawjson.WithField(params, "_meta", meta))
			return exchange.SendOwn(ctx, call.StageFunc(h.post), list, nil)
		})
	})
	tool, _ := h.catalog.Tool(c.Tool.Name)
	return tool.InputSchema
}

// listen relays the GET stream, and reopens it until the server refuses.
func (h *httpClient) listen(ctx context.Context, header http.Header) {
	const maxFailures = 5
	header.Del("Content-Type")
	stream := h.newStream(nil)
	for failures := 0; failures < maxFailures && ctx.Err() == nil; failures++ {
		switch status := stream.reopen(ctx, header); {
		case status == http.StatusOK:
			failures = 0
			stream.relay(func(event wire.Event) bool {
				if event.IsMessage() {
					h.unsolicited(event.Data)
				}
				return true
			})
		case status != 0 && status != http.StatusConflict && status < http.StatusInternalServerError:
			return
		}
	}
}

func (h *httpClient) Close() {
	if header := h.header(true); exchange.SessionOf(header) != "" {
		ctx, cancel := context.WithTimeout(h.lifetime, time.Second)
		defer cancel()
		header.Del("Content-Type")
		if response, err := h.send(ctx, &request{method: http.MethodDelete, url: h.url, header: header}); err == nil {
			_ = response.Body.Close()
		}
	}
	h.remote.Close()
}
