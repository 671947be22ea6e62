package upstream

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/version"
)

// A Secondary is the upstream to a fallback server. The shim is its client,
// with a handshake of its own, so it may differ from the agent in transport
// and in revision. It is started on first need, and again after it has ended.
type Secondary struct {
	*Settings
	server  Server
	catalog *discover.Catalog
	ids     atomic.Int64
	// listed is set once the catalog has held all of the server's tools.
	listed atomic.Bool

	lifetime context.Context
	stop     context.CancelFunc

	connecting sync.Mutex
	current    *secondaryConn
	// failure is the last error in connecting. It is reused for a moment, so that the
	// several look-ups of one call don't each wait for a server that is down.
	failure  error
	failedAt time.Time
}

// A secondaryConn is a connection that has completed its handshake.
type secondaryConn struct {
	*Conn
	// meta is what each request must carry, if the server is stateless.
	meta []rawjson.Member
	// These are raw JSON from the handshake.
	capabilities, info, instructions []byte
}

const handshakeTimeout = 30 * time.Second

func clientInfo() []byte {
	return fmt.Appendf(nil, `{"name":"toolfault","version":%s}`, rawjson.Quote(version.Current().Version))
}

// NewSecondary returns a secondary that has not been started yet.
func NewSecondary(server Server, s *Settings) *Secondary {
	sec := &Secondary{Settings: s, server: server, catalog: discover.NewCatalog(server.Tools)}
	sec.lifetime, sec.stop = context.WithCancel(context.Background())
	return sec
}

func (s *Secondary) connection() (*secondaryConn, error) {
	const retryAfter = 100 * time.Millisecond
	s.connecting.Lock()
	defer s.connecting.Unlock()
	if s.current != nil && !s.current.link.isLost() {
		return s.current, nil
	}
	if s.lifetime.Err() != nil {
		return nil, exchange.ErrClosing
	}
	if s.failure != nil && time.Since(s.failedAt) < retryAfter {
		return nil, s.failure
	}
	if s.current != nil {
		s.current.Close()
	}
	s.current, s.failure = s.handshake()
	s.failedAt = time.Now()
	return s.current, s.failure
}

// handshake connects to the server. It tries initialize first, because a newer
// server just refuses that, while some older ones ignore server/discover or exit
// on it.
func (s *Secondary) handshake() (*secondaryConn, error) {
	conn, err := Dial(s.server, s.Settings)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(s.lifetime, handshakeTimeout, errors.New("no answer to the handshake"))
	defer cancel()
	g := &secondaryConn{Conn: conn}
	reply := s.ask(ctx, g, exchange.MethodInitialize, initializeParams())
	result := wire.Parse(reply.Body).Result
	if reply.Effect == call.Committed {
		g.info = rawjson.Field(result, "serverInfo")
		conn.RoundTrip(ctx, &call.Call{Body: []byte(initializedMessage)})
	} else if reply.Err == nil {
		g.meta = []rawjson.Member{
			{Key: wire.MetaRevision, Value: rawjson.Quote(wire.FirstStateless)},
			{Key: wire.MetaPrefix + "clientInfo", Value: clientInfo()},
			{Key: wire.MetaPrefix + "clientCapabilities", Value: []byte("{}")},
		}
		if second := s.ask(ctx, g, exchange.MethodDiscover, nil); second.Effect == call.Committed {
			reply, result = second, wire.Parse(second.Body).Result
			g.info = rawjson.Field(result, "_meta", wire.MetaServerInfo)
		}
	}
	if reply.Effect != call.Committed {
		conn.Close()
		if reply.Err != nil {
			return nil, reply.Err
		}
		return nil, fmt.Errorf("server %q refused the handshake: %s", s.server.Name, rawjson.Get(reply.Body, "error.message").String())
	}
	g.capabilities, g.instructions = rawjson.Field(result, "capabilities"), rawjson.Field(result, "instructions")
	if ListAllTools(s.catalog, func(params []byte) call.Reply { return s.ask(ctx, g, exchange.MethodToolsList, params) }) {
		s.listed.Store(true)
	}
	return g, nil
}

func initializeParams() []byte {
	return fmt.Appendf(nil, `{"protocolVersion":%q,"capabilities":{},"clientInfo":%s}`, wire.LastWithHandshake, clientInfo())
}

func (s *Secondary) ask(ctx context.Context, g *secondaryConn, method string, params []byte) call.Reply {
	return g.RoundTrip(ctx, &call.Call{Body: g.request(s.nextID(), method, params)})
}

func (s *Secondary) nextID() []byte { return strconv.AppendInt(nil, s.ids.Add(1), 10) }

// request rewrites a request for this server's protocol revision. The agent's own
// revision and capabilities are dropped, because the server's client is the shim.
func (g *secondaryConn) request(id []byte, method string, params []byte) []byte {
	meta := append([]rawjson.Member(nil), g.meta...)
	rawjson.Members(rawjson.Field(params, "_meta"), func(key string, value []byte) {
		if !strings.HasPrefix(key, wire.MetaPrefix) {
			meta = append(meta, rawjson.Member{Key: key, Value: value})
		}
	})
	params = rawjson.WithField(rawjson.WithField(params, "task", nil), "_meta", nil)
	if len(meta) > 0 {
		params = rawjson.WithField(params, "_meta", rawjson.Object(meta))
	}
	return wire.RequestMessage(id, method, params)
}

// Tool describes a tool. A server that has never been up is assumed to have it, so
// that the attempt is made and the agent learns of both failures.
func (s *Secondary) Tool(_ context.Context, name string) (call.Tool, bool) {
	_, _ = s.connection()
	tool, listed := s.catalog.Tool(name)
	return tool, listed || !s.listed.Load()
}

// RoundTrip sends a request to the secondary, under an id of the shim's own.
func (s *Secondary) RoundTrip(agentCtx context.Context, c *call.Call) call.Reply {
	agent := exchange.CallerOf(c)
	agent.Yield()
	g, err := s.connection()
	if err != nil {
		return exchange.Unanswered(c.ID, call.NotRun, err)
	}
	if agentCtx.Err() != nil {
		return exchange.Silent(call.NotRun)
	}
	id := s.nextID()
	x := exchange.NewOwn(context.Background(), g.request(id, c.Method, wire.Parse(c.Body).Params), func(frame []byte) {
		if wire.Parse(frame).Method == exchange.MethodProgress {
			agent.Forward(wire.Event{Data: frame})
		} else {
			g.decline(frame)
		}
	})
	x.Slots = agent
	defer x.GiveUp(nil)
	defer context.AfterFunc(agentCtx, func() {
		x.GiveUp(&exchange.Cancellation{Notice: &call.Call{Body: exchange.CancelMessage(id)}})
	})()
	sent := x.Call(wire.Parse(x.Body))
	sent.Tool = c.Tool

	reply := g.link.RoundTrip(x.Context(), sent)
	if exchange.IsInterim(sent, reply) {
		err := fmt.Errorf("server %q asked for input or began a task, which a fallback can't do", s.server.Name)
		return exchange.Unanswered(c.ID, call.Unknown, err)
	}
	if c.ID != nil {
		reply.Body = wire.WithID(wire.Trim(reply.Body), c.ID)
	}
	return reply
}

// Close ends the connection for good.
func (s *Secondary) Close() {
	s.stop()
	s.connecting.Lock()
	defer s.connecting.Unlock()
	if s.current != nil {
		s.current.Close()
		s.current = nil
	}
}
