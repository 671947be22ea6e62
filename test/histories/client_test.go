package histories

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

// A client is an agent that does several jobs at once, and connects again when its link breaks.
type client struct {
	*history
	connecting sync.Mutex
	links      []*link
}

// A link is a connection to one process of the shim.
type link struct {
	shim *testkit.Process
	kill func()
	// send returns the reply, or "" once none can come. On HTTP, ctx closes the response.
	send   func(ctx context.Context, message string) string
	lastID atomic.Int64
	broken atomic.Bool
	// killed is shared by the links to a process.
	killed *atomic.Bool
}

func (c *client) do(j *job) {
	for _, t := range j.tries {
		if isSuccess(c.try(t)) {
			return
		}
	}
}

// try makes a call, and returns its reply if that comes in time.
func (c *client) try(t *try) string {
	l := c.connect()
	id := c.idFor(l, t)
	cancel := func() {
		l.send(context.Background(), `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":`+id+`}}`)
	}
	c.note(func() { t.sent, t.link = true, l })
	ctx, hangUp := context.WithCancel(context.Background())
	replies := make(chan string, 1)
	c.background.Go(func() {
		defer hangUp()
		reply := l.send(ctx, c.route.Era.ToolCall(id, t.job.tool, t.arguments))
		c.note(func() { t.reply = reply })
		if replies <- reply; t.cancelsLate && isSuccess(reply) {
			time.Sleep(t.pause)
			cancel()
		}
	})
	if t.kills {
		time.Sleep(t.pause)
		c.note(func() { c.kills++ })
		l.kill()
	}
	select {
	case reply := <-replies:
		return reply
	case <-time.After(t.patience):
	}
	c.note(func() { t.gaveUp, t.withdrawn = true, t.quit != silently })
	switch {
	case t.quit == silently:
	case c.route.Front == fake.HTTP && (t.quit == byHangingUp || c.route.Era == testkit.Stateless):
		hangUp()
	default:
		c.background.Go(cancel)
	}
	return ""
}

func (c *client) idFor(l *link, t *try) string {
	switch {
	case !c.sessionless:
		return strconv.FormatInt(l.lastID.Add(1), 10)
	case t.sharedID > 0:
		return strconv.Itoa(t.sharedID)
	}
	return strconv.Quote(t.label)
}

func (c *client) connect() *link {
	c.connecting.Lock()
	defer c.connecting.Unlock()
	if n := len(c.links); n > 0 && !c.links[n-1].broken.Load() && !c.links[n-1].killed.Load() {
		return c.links[n-1]
	}
	dial := c.dialHTTP
	if c.route.Front == fake.Stdio {
		dial = c.dialStdio
	}
	l, era := dial(), c.route.Era
	c.links = append(c.links, l)
	if !c.sessionless && era == testkit.Legacy {
		l.broken.Store(!isSuccess(l.send(context.Background(), era.Opening())))
		l.send(context.Background(), `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	}
	l.send(context.Background(), era.Request(`"list"`, "tools/list"))
	l.lastID.Store(1)
	return l
}

func (c *client) stop() {
	for _, l := range c.links {
		if l.shim.Signal(os.Interrupt) != nil && !l.shim.Exited() {
			l.kill()
		}
		l.shim.Wait()
	}
}

func (c *client) dialStdio() *link {
	cmd := testkit.Command(c.t, append([]string{"wrap"}, c.shimArgs...)...)
	stdin, inErr := cmd.StdinPipe()
	stdout, shimOut, outErr := os.Pipe() // StdoutPipe would be closed at the exit, with lines unread
	if err := errors.Join(inErr, outErr); err != nil {
		panic(err)
	}
	cmd.Stdout = shimOut
	l := &link{shim: testkit.Start(c.t, cmd), killed: &atomic.Bool{}}
	_ = shimOut.Close()
	l.kill = func() {
		l.killed.Store(true)
		_ = l.shim.Kill()
	}

	var waiting sync.Map
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer stdout.Close()
		for lines := bufio.NewScanner(stdout); lines.Scan(); {
			if reply, found := waiting.LoadAndDelete(fake.Message{Raw: lines.Text()}.ID()); found {
				reply.(chan string) <- lines.Text()
			}
		}
		l.broken.Store(true)
	}()
	l.send = func(_ context.Context, message string) string {
		id, reply := fake.Message{Raw: message}.ID(), make(chan string, 1)
		if id != "" {
			waiting.Store(id, reply)
		}
		if _, err := io.WriteString(stdin, message+"\n"); err != nil || id == "" {
			return ""
		}
		select {
		case line := <-reply:
			return line
		case <-ended:
		}
		if len(reply) > 0 {
			return <-reply
		}
		return ""
	}
	return l
}

// A servedShim is the process of serve that all clients share, until it is killed.
type servedShim struct {
	*testkit.Shim
	killed atomic.Bool
	// port keeps a client from dialling once the port is free for others to take.
	port sync.RWMutex
}

func (s *servedShim) kill() {
	s.port.Lock()
	defer s.port.Unlock()
	s.killed.Store(true)
	_ = s.Kill()
}

func (s *servedShim) dial(ctx context.Context, network, address string) (net.Conn, error) {
	s.port.RLock()
	defer s.port.RUnlock()
	if s.killed.Load() || s.Exited() {
		return nil, net.ErrClosed
	}
	return (&net.Dialer{}).DialContext(ctx, network, address)
}

func (h *history) serve() *servedShim {
	h.serving.Lock()
	defer h.serving.Unlock()
	if h.served == nil || h.served.killed.Load() {
		h.served = &servedShim{Shim: testkit.Serve(h.t, h.shimArgs...)}
	}
	return h.served
}

func (c *client) dialHTTP() *link {
	shim := c.serve()
	l := &link{shim: shim.Process, kill: shim.kill, killed: &shim.killed}
	transport := &http.Transport{DialContext: shim.dial, MaxIdleConnsPerHost: 2 * workersPerClient}
	c.t.Cleanup(transport.CloseIdleConnections)
	requests := testkit.Dial(c.t, c.route.Era, shim.URL+"/mcp").HTTP
	l.send = func(ctx context.Context, message string) string {
		response, err := transport.RoundTrip(requests.Request(http.MethodPost, message).WithContext(ctx))
		if err != nil {
			return ""
		}
		defer response.Body.Close()
		if session := response.Header.Get("Mcp-Session-Id"); session != "" && message == c.route.Era.Opening() {
			requests.Header.Set("Mcp-Session-Id", session) // the link has no other user yet
		}
		if response.StatusCode == http.StatusNotFound {
			l.broken.Store(true)
		}
		if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
			body, _ := io.ReadAll(response.Body)
			return string(body)
		}
		for event := range testkit.Events(response.Body) {
			if event.Data != "" {
				return event.Data
			}
		}
		return ""
	}
	return l
}
