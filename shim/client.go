package shim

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
	"github.com/toolfault/toolfault/internal/rawjson"
)

// An httpClient is the upstream for streamable HTTP when the agent isn't on
// HTTP. It does what the agent's transport would: it keeps the session, writes
// the headers, and listens on the GET stream.
type httpClient struct {
	streamable
	stray   func(frame []byte)
	catalog *discover.Catalog
	// handshake is held by an initialize, whose session later messages need.
	handshake sync.RWMutex
	listTools sync.Once

	mu                sync.Mutex
	session, revision string
	// greeting is the agent's initialize, kept to open another session.
	greeting      []byte
	expired       bool
	stopListening context.CancelFunc
}

func newHTTPClient(r *remote, stray func([]byte)) *httpClient {
	return &httpClient{streamable: streamable{r}, stray: stray, catalog: discover.NewCatalog(nil), stopListening: func() {}}
}

func (h *httpClient) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	switch {
	case len(wire.Trim(c.Body)) == 0:
		return accepted()
	case c.Method == methodInitialize:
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
	sent.Header = h.header(c.Method != methodInitialize && !c.Stateless)
	if c.Stateless {
		mirrorInHeader(sent.Header, c.Body, c.Tool.InputSchema)
	}
	reply := h.streamable.RoundTrip(ctx, &sent)

	h.mu.Lock()
	defer h.mu.Unlock()
	switch session := sessionOf(sent.Header); {
	case reply.Status == http.StatusNotFound && session != "" && session == h.session:
		h.expired = true
	case c.Method == methodInitialize && reply.Effect == call.Committed:
		h.session, h.greeting, h.expired = sessionOf(reply.Header), c.Body, false
		h.revision = rawjson.Text(rawjson.Field(wire.Parse(reply.Body).Result, "protocolVersion"))
	case c.Stateless && reply.Effect == call.Committed && h.greeting == nil:
		h.revision = sent.Header.Get(mcp.HeaderProtocolVersion)
	case c.Method == methodInitialized && reply.Status/100 == 2:
		h.stopListening()
		var listening context.Context
		listening, h.stopListening = context.WithCancel(h.lifetime)
		go h.listen(listening, sent.Header.Clone())
	}
	if c.Method == methodToolsList && reply.Effect == call.Committed {
		h.catalog.Learn(wire.Parse(reply.Body).Result)
	}
	if c.ID == nil && c.Method != "" && reply.Err == nil && reply.Status >= http.StatusBadRequest {
		h.warn("%s refused %s with status %d", public(h.url), c.Method, reply.Status)
	}
	return reply
}

func (h *httpClient) header(inSession bool) http.Header {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, " + eventStream}}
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

// renewSession waits for a handshake under way, and repeats the agent's if the
// session has expired: an agent on stdio has no way to know that it should.
// The request that found it expired got an error and is not sent again.
func (h *httpClient) renewSession(ctx context.Context) {
	expiredGreeting := func() []byte {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.expired {
			return h.greeting
		}
		return nil
	}
	h.handshake.RLock()
	greeting := expiredGreeting()
	h.handshake.RUnlock()
	if greeting == nil {
		return
	}
	h.handshake.Lock()
	defer h.handshake.Unlock()
	if greeting = expiredGreeting(); greeting == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, ownRequestPatience)
	defer cancel()
	if post := call.StageFunc(h.post); sendOwn(ctx, post, greeting, h.stray).Effect == call.Committed {
		h.warn("the session with %s had expired; opened a new one", public(h.url))
		sendOwn(ctx, post, []byte(initializedMessage), h.stray)
	}
}

const (
	ownRequestPatience = 10 * time.Second
	initializedMessage = `{"jsonrpc":"2.0","method":"` + methodInitialized + `"}`
)

// inputSchema finds the schema that says which arguments go into headers. If
// the agent calls a tool that it never listed, the tools are listed for it.
func (h *httpClient) inputSchema(ctx context.Context, c *call.Call) []byte {
	if tool, listed := h.catalog.Tool(c.Tool.Name); listed {
		return tool.InputSchema
	}
	h.listTools.Do(func() {
		ctx, cancel := context.WithTimeout(ctx, ownRequestPatience)
		defer cancel()
		meta, page := rawjson.Field(wire.Parse(c.Body).Params, "_meta"), 0
		walkTools(h.catalog, func(params []byte) call.Reply {
			page++
			list := wire.RequestMessage(fmt.Appendf(nil, `"list-%d"`, page), methodToolsList, rawjson.WithField(params, "_meta", meta))
			return sendOwn(ctx, call.StageFunc(h.post), list, nil)
		})
	})
	tool, _ := h.catalog.Tool(c.Tool.Name)
	return tool.InputSchema
}

// listen relays the GET stream, and reopens it until the server says no.
func (h *httpClient) listen(ctx context.Context, header http.Header) {
	const maxFruitless = 5
	header.Del("Content-Type")
	stream := h.newStream(nil)
	for fruitless := 0; fruitless < maxFruitless && ctx.Err() == nil; fruitless++ {
		switch status := stream.reopen(ctx, header); {
		case status == http.StatusOK:
			fruitless = 0
			stream.relay(ownOutlet{take: h.stray}.aside)
		case status != 0 && status != http.StatusConflict && status < http.StatusInternalServerError:
			return
		}
	}
}

func (h *httpClient) close() {
	if header := h.header(true); sessionOf(header) != "" {
		ctx, cancel := context.WithTimeout(h.lifetime, time.Second)
		defer cancel()
		header.Del("Content-Type")
		if response, err := h.send(ctx, &request{method: http.MethodDelete, url: h.url, header: header}); err == nil {
			_ = response.Body.Close()
		}
	}
	h.remote.close()
}
