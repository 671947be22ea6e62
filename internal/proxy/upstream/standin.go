package upstream

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/fallback"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/proxy/stub"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A StandIn is the Connection to a primary that has a fallback. While the primary
// is down, it answers requests other than calls from the secondary, so that the
// agent can connect and stay connected. Calls are left to the fallback stage.
type StandIn struct {
	*Settings
	primary   Connection
	server    Server
	secondary *Secondary
	rules     fallback.Rules

	// An agent whose handshake the primary missed can never use the primary. On HTTP
	// its session id starts with sessionPrefix, and on stdio missed is set.
	sessionPrefix string
	missed        atomic.Pointer[error]
	// initializing is held by an initialize, until it is known who answers it.
	initializing sync.RWMutex
	// bothDown is set once a handshake has found neither server.
	bothDown         atomic.Bool
	exitedOnDiscover chan error
}

// NewStandIn returns the stand-in for server. SetPrimary must be called before
// it gets a message.
func NewStandIn(server Server, secondary *Secondary, rules fallback.Rules, s *Settings) *StandIn {
	return &StandIn{
		Settings: s, server: server, secondary: secondary, rules: rules,
		sessionPrefix: rand.Text()[:8], exitedOnDiscover: make(chan error, 1),
	}
}

// SetPrimary gives the stand-in its connection to the primary.
func (s *StandIn) SetPrimary(primary Connection) { s.primary = primary }

// ExitedOnDiscover yields an error if the primary exits on server/discover but
// works otherwise, as some older servers do.
func (s *StandIn) ExitedOnDiscover() <-chan error { return s.exitedOnDiscover }

// NeitherReached reports whether a handshake found both servers down, and the
// secondary has never listed its tools.
func (s *StandIn) NeitherReached() bool { return s.bothDown.Load() && !s.secondary.listed.Load() }

// RoundTrip implements Connection.
func (s *StandIn) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	if c.Method == exchange.MethodInitialize && c.Header == nil && s.server.URL != "" {
		s.initializing.Lock()
		defer s.initializing.Unlock()
	} else if c.Method != "" {
		awaitUnlocked(&s.initializing)
	}
	reply := s.tryPrimary(ctx, c)
	if call.IsCall(c.Method) || !isDown(reply) || ctx.Err() != nil {
		return reply
	}
	if c.ID == nil {
		if wire.Batch(c.Body) != nil {
			return reply
		}
		return exchange.Accepted()
	}
	exchange.CallerOf(c).YieldReply()
	if IsExit(reply.Err) && c.Method == exchange.MethodDiscover && s.primaryStarts(ctx) {
		select {
		case s.exitedOnDiscover <- reply.Err:
		default:
		}
		return reply
	}

	cause := reply.Err
	if cause == nil {
		cause = fmt.Errorf("server %q answered with status %d", s.server.Name, reply.Status)
	}
	g, err := s.secondary.connection()
	if err != nil {
		if c.Method == exchange.MethodInitialize || c.Method == exchange.MethodDiscover {
			s.bothDown.Store(true)
		}
		return exchange.Unanswered(c.ID, call.NotRun, fmt.Errorf("%s is down (%w), and so is its fallback %s (%w)", s.server.Name, cause, s.secondary.server.Name, err))
	}
	s.Warn("server %q is down; %q stands in for it", s.server.Name, s.secondary.server.Name)
	reply = s.answerForPrimary(ctx, c, g)
	if c.Method == exchange.MethodInitialize && c.Header == nil {
		s.missed.Store(&cause)
	} else if c.Method == exchange.MethodInitialize {
		reply.Header = http.Header{mcp.HeaderSessionID: {s.sessionPrefix + rand.Text()}}
	}
	return reply
}

func (s *StandIn) tryPrimary(ctx context.Context, c *call.Call) call.Reply {
	if cause := s.missed.Load(); cause != nil {
		return exchange.Unanswered(c.ID, call.NotRun, *cause)
	}
	if strings.HasPrefix(exchange.SessionOf(c.Header), s.sessionPrefix) {
		return exchange.Unanswered(c.ID, call.NotRun, fmt.Errorf("server %q was down when this session began", s.server.Name))
	}
	return s.primary.RoundTrip(ctx, c)
}

func isDown(reply call.Reply) bool {
	if reply.Err != nil {
		// If the shim refused a bad request, that says nothing about the server.
		return !errors.Is(reply.Err, exchange.ErrClosing) && !exchange.IsTooLarge(reply.Err) && reply.Status != http.StatusUnauthorized &&
			(reply.Status != http.StatusBadRequest || reply.Effect != call.NotRun)
	}
	return reply.Status >= http.StatusInternalServerError || reply.Status == http.StatusTooManyRequests
}

// primaryStarts reports whether a new process of the primary answers initialize.
// If so, it exits on server/discover only, and is not down.
func (s *StandIn) primaryStarts(ctx context.Context) bool {
	conn, err := Dial(s.server, &Settings{Limit: s.Limit, Stderr: io.Discard})
	if err != nil {
		return false
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	return conn.RoundTrip(ctx, &call.Call{Body: wire.RequestMessage([]byte("1"), exchange.MethodInitialize, initializeParams())}).Effect == call.Committed
}

// answerForPrimary answers a request in the primary's place, in the agent's
// protocol revision.
func (s *StandIn) answerForPrimary(ctx context.Context, c *call.Call, g *secondaryConn) call.Reply {
	identity := stub.Identity{Capabilities: supportedCapabilities(g.capabilities), Info: g.info, Instructions: g.instructions}
	if identity.Info == nil {
		identity.Info = fmt.Appendf(nil, `{"name":%s,"version":"unknown"}`, rawjson.Quote(s.server.Name))
	}
	if reply, ok := identity.Greet(c); ok {
		return fitRevision(c, reply)
	}
	switch c.Method {
	case exchange.MethodToolsList:
		return s.listTools(ctx, c)
	case "resources/list", "resources/templates/list", "prompts/list", "completion/complete":
		return ForAgent(s.secondary).RoundTrip(ctx, c)
	}
	return stub.UnknownMethod(c)
}

// supportedCapabilities keeps the capabilities that work through a stand-in, which passes on
// neither notifications nor tasks.
func supportedCapabilities(capabilities []byte) []byte {
	var kept []rawjson.Member
	for _, name := range []string{"tools", "resources", "prompts", "completions"} {
		if rawjson.Field(capabilities, name) != nil {
			kept = append(kept, rawjson.Member{Key: name, Value: []byte("{}")})
		}
	}
	return rawjson.Object(kept)
}

func (s *StandIn) listTools(ctx context.Context, c *call.Call) call.Reply {
	reply := ForAgent(s.secondary).RoundTrip(ctx, c)
	if theirs := rawjson.Field(wire.Parse(reply.Body).Result, "tools"); theirs != nil && reply.Effect == call.Committed {
		var ours [][]byte
		rawjson.Members(theirs, func(_ string, tool []byte) { ours = append(ours, s.rules.AsPrimary(tool)...) })
		reply.Body = rawjson.Replace(reply.Body, theirs, wire.Array(ours))
	}
	return reply
}

// Control implements Endpoint.
func (s *StandIn) Control(ctx context.Context, method string, header http.Header, x exchange.Caller) call.Reply {
	reply := call.Reply{Err: exchange.ErrClosing}
	if primary, serves := s.primary.(Endpoint); serves && !strings.HasPrefix(exchange.SessionOf(header), s.sessionPrefix) {
		reply = primary.Control(ctx, method, header, x)
	}
	if reply.Err != nil {
		return noControl() // any other error would tell the client that its session is over
	}
	return reply
}

// Close closes both servers' connections.
func (s *StandIn) Close() {
	var closing sync.WaitGroup
	closing.Go(s.secondary.Close)
	s.primary.Close()
	closing.Wait()
}
