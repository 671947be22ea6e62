package shim

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/fallback"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/stub"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A standIn is the upstream to a primary that has a fallback. While the primary
// is down it answers all that is no call from the secondary, so that the agent
// can connect and stay connected. Calls it leaves to the fallback stage.
type standIn struct {
	*settings
	primary   upstream
	server    Server
	secondary *secondary
	rules     fallback.Rules

	// A connection whose handshake the primary missed can never use it. On HTTP
	// such a session has an id that starts with mark; on stdio missed is set.
	mark   string
	missed atomic.Pointer[error]
	// greeting is held by an initialize, until it is known who answers it.
	greeting sync.RWMutex
	// bothDown is set once a handshake has found neither server.
	bothDown atomic.Bool
	// exitedOnDiscover tells of a primary that is well, and only old.
	exitedOnDiscover chan error
}

func newStandIn(server Server, s *settings) *standIn {
	return &standIn{
		settings: s, server: server, secondary: newSecondary(server.Fallback.Server, s), rules: server.Fallback.Rules,
		mark: rand.Text()[:8], exitedOnDiscover: make(chan error, 1),
	}
}

func (s *standIn) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	if c.Method == methodInitialize && c.Header == nil && s.server.URL != "" {
		s.greeting.Lock()
		defer s.greeting.Unlock()
	} else if c.Method != "" {
		awaitUnlocked(&s.greeting)
	}
	reply := s.tryPrimary(ctx, c)
	if call.IsCall(c.Method) || !isDown(reply) || ctx.Err() != nil {
		return reply
	}
	if c.ID == nil {
		if wire.Batch(c.Body) != nil {
			return reply
		}
		return accepted()
	}
	exchangeOf(ctx).yieldReply()
	if _, exited := errors.AsType[*exitedError](reply.Err); exited && c.Method == methodDiscover && s.primaryStarts(ctx) {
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
		if c.Method == methodInitialize || c.Method == methodDiscover {
			s.bothDown.Store(true)
		}
		return unanswered(c.ID, call.NotRun, fmt.Errorf("%s is down (%w), and so is its fallback %s (%w)", s.server.Name, cause, s.secondary.server.Name, err))
	}
	s.warn("server %q is down; %q stands in for it", s.server.Name, s.secondary.server.Name)
	reply = s.answer(ctx, c, g)
	if c.Method == methodInitialize && c.Header == nil {
		s.missed.Store(&cause)
	} else if c.Method == methodInitialize {
		reply.Header = http.Header{mcp.HeaderSessionID: {s.mark + rand.Text()}}
	}
	return reply
}

func (s *standIn) tryPrimary(ctx context.Context, c *call.Call) call.Reply {
	if cause := s.missed.Load(); cause != nil {
		return unanswered(c.ID, call.NotRun, *cause)
	}
	if strings.HasPrefix(sessionOf(c.Header), s.mark) {
		return unanswered(c.ID, call.NotRun, fmt.Errorf("server %q was down when this session began", s.server.Name))
	}
	return s.primary.RoundTrip(ctx, c)
}

func isDown(reply call.Reply) bool {
	if reply.Err != nil {
		// The shim's refusal of a bad request is no fault of the server's.
		return !errors.Is(reply.Err, errClosing) && !isTooLarge(reply.Err) && reply.Status != http.StatusUnauthorized &&
			(reply.Status != http.StatusBadRequest || reply.Effect != call.NotRun)
	}
	return reply.Status >= http.StatusInternalServerError || reply.Status == http.StatusTooManyRequests
}

// primaryStarts tells a server that exits on server/discover from one that
// exits whatever it is sent.
func (s *standIn) primaryStarts(ctx context.Context) bool {
	conn, err := dial(s.server, newSettings(s.limit, nil))
	if err != nil {
		return false
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, handshakePatience)
	defer cancel()
	return conn.RoundTrip(ctx, &call.Call{Body: wire.RequestMessage([]byte("1"), methodInitialize, initializeParams())}).Effect == call.Committed
}

// answer deals with a request in the primary's place and in the agent's era.
func (s *standIn) answer(ctx context.Context, c *call.Call, g *greeted) call.Reply {
	identity := stub.Identity{Capabilities: servable(g.capabilities), Info: g.info, Instructions: g.instructions}
	if identity.Info == nil {
		identity.Info = fmt.Appendf(nil, `{"name":%s,"version":"unknown"}`, rawjson.Quote(s.server.Name))
	}
	if reply, greeted := identity.Greet(c); greeted {
		return fitEra(c, reply)
	}
	switch c.Method {
	case methodToolsList:
		return s.listTools(ctx, c)
	case "resources/list", "resources/templates/list", "prompts/list", "completion/complete":
		return forAgent(s.secondary).RoundTrip(ctx, c)
	}
	return stub.UnknownMethod(c)
}

// servable keeps the capabilities that work through a stand-in, which passes on
// neither notifications nor tasks.
func servable(capabilities []byte) []byte {
	var kept []rawjson.Member
	for _, name := range []string{"tools", "resources", "prompts", "completions"} {
		if rawjson.Field(capabilities, name) != nil {
			kept = append(kept, rawjson.Member{Key: name, Value: []byte("{}")})
		}
	}
	return rawjson.Object(kept)
}

func (s *standIn) listTools(ctx context.Context, c *call.Call) call.Reply {
	reply := forAgent(s.secondary).RoundTrip(ctx, c)
	if theirs := rawjson.Field(wire.Parse(reply.Body).Result, "tools"); theirs != nil && reply.Effect == call.Committed {
		var ours [][]byte
		rawjson.Members(theirs, func(_ string, tool []byte) { ours = append(ours, s.rules.AsPrimary(tool)...) })
		reply.Body = rawjson.Replace(reply.Body, theirs, wire.Array(ours))
	}
	return reply
}

func (s *standIn) control(ctx context.Context, method string) call.Reply {
	reply := call.Reply{Err: errClosing}
	if primary, serves := s.primary.(endpoint); serves && !strings.HasPrefix(sessionOf(exchangeOf(ctx).header), s.mark) {
		reply = primary.control(ctx, method)
	}
	if reply.Err != nil {
		return noControl() // any other error would tell the client that its session is over
	}
	return reply
}

func (s *standIn) close() {
	var closing sync.WaitGroup
	closing.Go(s.secondary.close)
	s.primary.close()
	closing.Wait()
}
