package testkit

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit/fake"
)

// An Era is a protocol revision that a client speaks.
type Era string

// Legacy has a handshake and sessions. Stateless has neither.
const (
	Legacy    Era = "2025-11-25"
	Stateless Era = "2026-07-28"
)

const clientInfo = `{"name":"raw","version":"1"}`

// Request builds a request from a raw id and the raw members of its params.
func (e Era) Request(id, method string, members ...string) string {
	if e == Stateless {
		members = append(members, `"_meta":{"io.modelcontextprotocol/protocolVersion":"`+string(e)+
			`","io.modelcontextprotocol/clientInfo":`+clientInfo+`,"io.modelcontextprotocol/clientCapabilities":{}}`)
	}
	return `{"jsonrpc":"2.0","id":` + id + `,"method":"` + method + `","params":{` + strings.Join(members, ",") + `}}`
}

// ToolCall builds a tools/call from a raw id, raw arguments and any more members.
func (e Era) ToolCall(id, tool, arguments string, members ...string) string {
	return e.Request(id, "tools/call", append([]string{`"name":"` + tool + `"`, `"arguments":` + arguments}, members...)...)
}

// A Received is a message that reached a client.
type Received struct {
	fake.Message
	// Status is that of the HTTP response, or 0.
	Status int
	// To is the raw id of the request whose HTTP response this came in.
	To string
}

// A Client sends and receives raw messages, alike on every transport. Only the
// test's own goroutine may use it.
type Client struct {
	Era
	// Process and Stdin belong to a stdio client, and HTTP to a streamable HTTP one.
	Process *Process
	Stdin   io.WriteCloser
	HTTP    *HTTPClient

	t      testing.TB
	send   func(message string)
	inbox  inbox[Received]
	ended  chan struct{}
	lastID int
}

// Wrap starts `toolfault wrap` and returns its client, before any handshake.
func Wrap(t testing.TB, era Era, args ...string) *Client {
	t.Helper()
	return Stdio(t, era, Command(t, append([]string{"wrap"}, args...)...))
}

// Stdio starts cmd and returns its client, before any handshake. Each line of
// output is a message, blank or not, less only its "\n".
func Stdio(t testing.TB, era Era, cmd *exec.Cmd) *Client {
	t.Helper()
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	// StdoutPipe would be closed, with lines unread, as soon as the program exits.
	stdout, theirs, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = stdout.Close() })
	cmd.Stdout = theirs
	c := &Client{Era: era, Process: Start(t, cmd), Stdin: stdin, t: t, ended: make(chan struct{})}
	_ = theirs.Close()
	t.Cleanup(func() { _ = stdin.Close() })
	c.send = func(message string) { _, _ = io.WriteString(stdin, message+"\n") }
	go func() {
		defer close(c.ended)
		for lines := bufio.NewReader(stdout); ; {
			line, err := lines.ReadString('\n')
			if line != "" {
				c.inbox.put(Received{Message: fake.Message{Raw: strings.TrimSuffix(line, "\n")}})
			}
			if err != nil {
				return
			}
		}
	}()
	return c
}

// Open performs the handshake, if the era has one.
func (c *Client) Open() *Client {
	c.t.Helper()
	if c.Era == Stateless {
		return c
	}
	if reply := c.Do(c.Opening()); reply.Get("result") == "" {
		c.t.Fatalf("initialize was answered with %v", reply)
	}
	c.Send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return c
}

// Opening builds the first request of the era: initialize or server/discover.
func (e Era) Opening() string {
	if e == Stateless {
		return e.Request(`"open"`, "server/discover")
	}
	return e.Request(`"open"`, "initialize", `"protocolVersion":"`+string(e)+`"`, `"capabilities":{"sampling":{},"elicitation":{}}`, `"clientInfo":`+clientInfo)
}

// Send sends a message without waiting for a reply.
func (c *Client) Send(message string) {
	c.t.Helper()
	c.send(message)
}

// Do sends a request and returns its reply.
func (c *Client) Do(request string) Received {
	c.t.Helper()
	c.Send(request)
	return c.Reply(fake.Message{Raw: request}.ID())
}

// Call calls a tool, under a new id, and returns the reply.
func (c *Client) Call(tool, arguments string) Received {
	c.t.Helper()
	return c.Do(c.ToolCall(c.NewID(), tool, arguments))
}

// Begin calls a tool and returns the raw id, to give to Reply or Cancel.
func (c *Client) Begin(tool, arguments string) string {
	c.t.Helper()
	id := c.NewID()
	c.Send(c.ToolCall(id, tool, arguments))
	return id
}

// NewID returns an id that is clear of the small ones that tests write out.
func (c *Client) NewID() string {
	c.lastID++
	return strconv.Itoa(1000 + c.lastID)
}

// Cancel gives up on a request, in the way of the transport and era.
func (c *Client) Cancel(id string) {
	c.t.Helper()
	if c.HTTP != nil && c.Era == Stateless {
		c.HTTP.hangUp[id]()
		return
	}
	c.Send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + id + `}}`)
}

// Reply waits for the response with this raw id, or for whatever else answered
// the request's POST, such as an HTTP error.
func (c *Client) Reply(id string) Received {
	c.t.Helper()
	return c.inbox.take(c.t, "the reply to "+id, func(m Received) bool { return m.Method() == "" && (m.ID() == id || m.To == id) })
}

// AwaitEnd waits until the connection that would carry a request's reply has ended.
func (c *Client) AwaitEnd(id string) {
	c.t.Helper()
	if c.HTTP != nil {
		c.HTTP.finished.take(c.t, "the end of the response to "+id, func(finished string) bool { return finished == id })
		return
	}
	Eventually(c.t, "the end of stdout", func() bool { return isClosed(c.ended) })
}

// Await waits for a request or a notification from the server.
func (c *Client) Await(method string) Received {
	c.t.Helper()
	return c.inbox.take(c.t, "the client to receive "+method, func(m Received) bool { return m.Method() == method })
}

// Next waits for the oldest message not yet taken.
func (c *Client) Next() Received {
	c.t.Helper()
	return c.inbox.take(c.t, "a message", func(Received) bool { return true })
}

// Unread returns the messages that have arrived and were not taken.
func (c *Client) Unread() []Received { return c.inbox.left() }

// Close ends a stdio program's input, reads its output to the end, and returns
// its exit code.
func (c *Client) Close() int {
	c.t.Helper()
	_ = c.Stdin.Close()
	code := c.Process.Wait()
	Eventually(c.t, "the end of stdout", func() bool { return isClosed(c.ended) })
	return code
}
