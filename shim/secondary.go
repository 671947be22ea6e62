package shim

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/version"
)

// A secondary is the upstream to a fallback server. The shim is its client,
// with a handshake of its own, so it may differ from the agent in transport
// and in revision. It is started on first need, and again after it has ended.
type secondary struct {
	*settings
	server  Server
	catalog *discover.Catalog
	ids     atomic.Int64
	// listed is set once the catalog has held all of the server's tools.
	listed atomic.Bool

	lifetime context.Context
	stop     context.CancelFunc

	connecting sync.Mutex
	current    *greeted
	// failure spares the several look-ups of one call a wait each.
	failure  error
	failedAt time.Time
}

// A greeted connection has had its handshake.
type greeted struct {
	*Conn
	// meta is what each request must carry, if the server is stateless.
	meta []rawjson.Member
	// The server's own words about itself, as raw JSON.
	capabilities, info, instructions []byte
}

const handshakePatience = 30 * time.Second

func clientInfo() []byte {
	return fmt.Appendf(nil, `{"name":"toolfault","version":%s}`, rawjson.Quote(version.Current().Version))
}

func newSecondary(server Server, s *settings) *secondary {
	sec := &secondary{settings: s, server: server, catalog: discover.NewCatalog(server.Tools)}
	sec.lifetime, sec.stop = context.WithCancel(context.Background())
	return sec
}

func (s *secondary) connection() (*greeted, error) {
	const retryAfter = 100 * time.Millisecond
	s.connecting.Lock()
	defer s.connecting.Unlock()
	if s.current != nil && len(s.current.link.lost) == 0 {
		return s.current, nil
	}
	if s.lifetime.Err() != nil {
		return nil, errClosing
	}
	if s.failure != nil && time.Since(s.failedAt) < retryAfter {
		return nil, s.failure
	}
	if s.current != nil {
		_ = s.current.Close()
	}
	s.current, s.failure = s.greet()
	s.failedAt = time.Now()
	return s.current, s.failure
}

// greet tries initialize first, since no server of that era is harmed by it,
// while some ignore server/discover or exit on it.
func (s *secondary) greet() (*greeted, error) {
	conn, err := dial(s.server, s.settings)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(s.lifetime, handshakePatience, errors.New("no answer to the handshake"))
	defer cancel()
	g := &greeted{Conn: conn}
	reply := s.ask(ctx, g, methodInitialize, initializeParams())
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
		if second := s.ask(ctx, g, methodDiscover, nil); second.Effect == call.Committed {
			reply, result = second, wire.Parse(second.Body).Result
			g.info = rawjson.Field(result, "_meta", wire.MetaServerInfo)
		}
	}
	if reply.Effect != call.Committed {
		_ = conn.Close()
		if reply.Err != nil {
			return nil, reply.Err
		}
		return nil, fmt.Errorf("server %q refused the handshake: %s", s.server.Name, rawjson.Get(reply.Body, "error.message").String())
	}
	g.capabilities, g.instructions = rawjson.Field(result, "capabilities"), rawjson.Field(result, "instructions")
	if walkTools(s.catalog, func(params []byte) call.Reply { return s.ask(ctx, g, methodToolsList, params) }) {
		s.listed.Store(true)
	}
	return g, nil
}

func initializeParams() []byte {
	return fmt.Appendf(nil, `{"protocolVersion":%q,"capabilities":{},"clientInfo":%s}`, wire.LastWithHandshake, clientInfo())
}

func (s *secondary) ask(ctx context.Context, g *greeted, method string, params []byte) call.Reply {
	return g.RoundTrip(ctx, &call.Call{Body: g.request(s.nextID(), method, params)})
}

func (s *secondary) nextID() []byte { return strconv.AppendInt(nil, s.ids.Add(1), 10) }

// request restates a request for this server's era. What the agent said of its
// own revision and abilities is dropped: the server's client is the shim.
func (g *greeted) request(id []byte, method string, params []byte) []byte {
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

// tool describes a tool. A server that was never up is taken to have it, so that
// the attempt is made and the agent learns of both failures.
func (s *secondary) tool(_ context.Context, name string) (call.Tool, bool) {
	_, _ = s.connection()
	tool, listed := s.catalog.Tool(name)
	return tool, listed || !s.listed.Load()
}

func (s *secondary) RoundTrip(agentWaits context.Context, c *call.Call) call.Reply {
	agent := exchangeOf(agentWaits)
	agent.Yield()
	g, err := s.connection()
	if err != nil {
		return unanswered(c.ID, call.NotRun, err)
	}
	if agentWaits.Err() != nil {
		return silence(call.NotRun)
	}
	id := s.nextID()
	x := ownExchange(context.Background(), g.request(id, c.Method, wire.Parse(c.Body).Params), func(frame []byte) {
		if wire.Parse(frame).Method == methodProgress {
			agent.aside(wire.Event{Data: frame})
		} else {
			g.decline(frame)
		}
	})
	x.slots = agent.slots
	defer x.giveUp(nil)
	defer context.AfterFunc(agentWaits, func() {
		x.giveUp(&cancellation{&call.Call{Body: cancelMessage(id)}})
	})()
	sent := newCall(x, wire.Parse(x.body))
	sent.Tool = c.Tool

	reply := g.link.RoundTrip(x.ctx, sent)
	if _, unfinished := interimKey(sent, reply); unfinished {
		err := fmt.Errorf("server %q asked for input or began a task, which a fallback can't do", s.server.Name)
		return unanswered(c.ID, call.Unknown, err)
	}
	if c.ID != nil {
		reply.Body = wire.WithID(wire.Trim(reply.Body), c.ID)
	}
	return reply
}

// forAgent makes the secondary's replies fit the agent's connection, which has
// the primary's session, revision and tool list.
func forAgent(next call.Stage) call.Stage {
	return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		reply := next.RoundTrip(ctx, c)
		refusedByHTTP := reply.Status >= http.StatusMultipleChoices && !wire.Parse(reply.Body).IsError()
		reply = asMessage(c.ID, reply)
		reply.Outage = refusedByHTTP || reply.Status == http.StatusTooManyRequests || reply.Status >= http.StatusInternalServerError
		reply.Status, reply.Header = 0, nil
		if result := wire.Parse(reply.Body).Result; len(result) > 0 && result[0] == '{' && rawjson.Valid(reply.Body) {
			reply.Body = rawjson.Replace(reply.Body, result, inAgentsEra(c, withStructure(c, result)))
		}
		return reply
	})
}

// withStructure gives a result whose text is a JSON object the structuredContent
// that the agent's client demands of a tool with an outputSchema.
func withStructure(c *call.Call, result []byte) []byte {
	if c.Tool.OutputSchema == nil || rawjson.Field(result, "structuredContent") != nil || string(rawjson.Field(result, "isError")) == "true" {
		return result
	}
	if text := wire.Trim([]byte(rawjson.Get(result, "content.0.text").Str)); rawjson.Valid(text) && text[0] == '{' {
		return rawjson.WithField(result, "structuredContent", wire.OneLine(text))
	}
	return result
}

// inAgentsEra adds what a stateless client demands of a result.
func inAgentsEra(c *call.Call, result []byte) []byte {
	if !c.Stateless {
		return result
	}
	for _, member := range wire.StatelessMembers(c.Method) {
		if rawjson.Field(result, member.Key) == nil {
			result = rawjson.WithField(result, member.Key, member.Value)
		}
	}
	return result
}

func (s *secondary) close() {
	s.stop()
	s.connecting.Lock()
	defer s.connecting.Unlock()
	if s.current != nil {
		_ = s.current.Close()
		s.current = nil
	}
}
