package testkit

import (
	"bufio"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit/fake"
)

// FakeServer returns the path of the fakeserver program.
func FakeServer(t testing.TB) string {
	t.Helper()
	return Build(t, module+"/internal/testkit/fakeserver")
}

// A Server is a fake server whose side of the talk the test plays: it awaits a
// request, then answers it when and how it likes.
type Server struct {
	*fake.Server
	// Command starts a stdio server, and takes more of fakeserver's flags.
	Command []string
	// URL reaches an HTTP server.
	URL string

	t         testing.TB
	transport fake.Transport
	http      *httptest.Server
	requests  inbox[*fake.Request]
	processes inbox[*ServerProcess]
	intercept atomic.Pointer[Interceptor]
}

// An Interceptor sees each HTTP request first, and reports whether it answered.
type Interceptor func(w http.ResponseWriter, r *http.Request) bool

// NewServer returns a server that lasts as long as the test.
func NewServer(t testing.TB, transport fake.Transport) *Server {
	t.Helper()
	s := &Server{t: t, transport: transport}
	s.Server = &fake.Server{Journal: filepath.Join(t.TempDir(), "journal"), Observe: s.requests.put}
	if transport == fake.Stdio {
		s.listenForProcesses()
		return s
	}
	handler := s.Handler(transport)
	s.http = Listen(t, func(w http.ResponseWriter, r *http.Request) {
		if intercept := s.intercept.Load(); intercept == nil || !(*intercept)(w, r) {
			handler.ServeHTTP(w, r)
		}
	})
	s.URL = s.http.URL + "/mcp"
	return s
}

// Listen serves HTTP on loopback until the test ends.
func Listen(t testing.TB, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		_ = server.Config.Close() // Close alone would wait for open streams
		server.Close()
	})
	return server
}

// DeadURL returns a loopback URL that refuses connections. Its port is the near
// end of a connection that the test keeps open, so nobody else can listen there.
func DeadURL(t testing.TB) string {
	t.Helper()
	conn, err := net.Dial("tcp", Listen(t, http.NotFound).Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return "http://" + conn.LocalAddr().String() + "/mcp"
}

// Args returns the arguments, to go last, that make this toolfault's upstream.
func (s *Server) Args() []string {
	if s.transport == fake.Stdio {
		return append([]string{"--"}, s.Command...)
	}
	return []string{"--url", s.URL}
}

// Entry returns the key and value that make a config's server of the upstream
// that these arguments name.
func Entry(args []string) string {
	if args[0] == "--url" {
		return "url: " + args[1]
	}
	command, _ := json.Marshal(args[1:])
	return "command: " + string(command)
}

// Intercept puts a function in front of an HTTP server.
func (s *Server) Intercept(intercept Interceptor) { s.intercept.Store(&intercept) }

// Hold leaves requests with this method for the test to answer.
func (s *Server) Hold(method string) { s.Handle(method, func(*fake.Request) {}) }

// Await returns the next message with this method; "" is a response or a batch.
func (s *Server) Await(method string) *fake.Request {
	s.t.Helper()
	return s.requests.take(s.t, "the server to receive "+method, func(r *fake.Request) bool { return r.Method() == method })
}

// AwaitCall returns the next call of a tool.
func (s *Server) AwaitCall(tool string) *fake.Request {
	s.t.Helper()
	return s.requests.take(s.t, "a call of "+tool, func(r *fake.Request) bool { return r.Method() == "tools/call" && r.Name() == tool })
}

// AwaitCancel waits until r is cancelled, in the way of its transport and era.
func (s *Server) AwaitCancel(r *fake.Request) {
	s.t.Helper()
	if s.transport == fake.HTTP && r.Version() != "" {
		Eventually(s.t, "the response to be closed", func() bool { return isClosed(r.Closed) })
	} else if got := s.Await("notifications/cancelled"); got.Get("params.requestId") != r.ID() {
		s.t.Fatalf("%v does not cancel request %s", got, r.ID())
	}
}

// Received returns every message so far with one of these methods, in order.
func (s *Server) Received(methods ...string) []*fake.Request {
	return slices.DeleteFunc(s.requests.history(), func(r *fake.Request) bool { return !slices.Contains(methods, r.Method()) })
}

// Writes returns the arguments of each write that the server performed.
func (s *Server) Writes() []string {
	s.t.Helper()
	journal, err := os.ReadFile(s.Journal)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.t.Fatal(err)
	}
	return strings.FieldsFunc(string(journal), func(r rune) bool { return r == '\n' })
}

// Crash ends the server's processes, or breaks its connections.
func (s *Server) Crash() {
	if s.http != nil {
		s.http.CloseClientConnections()
	}
	for _, p := range s.Processes() {
		_ = p.Close()
	}
}

// A ServerProcess is one launch of a stdio server. What is written to it comes
// out on its stdout, and closing it makes it exit.
type ServerProcess struct {
	fake.Hello
	net.Conn
	gone chan struct{}
}

// Gone reports whether the process has ended.
func (p *ServerProcess) Gone() bool { return isClosed(p.gone) }

// Processes returns every launch so far.
func (s *Server) Processes() []*ServerProcess { return s.processes.history() }

// AwaitProcess returns the next launch.
func (s *Server) AwaitProcess() *ServerProcess {
	s.t.Helper()
	return s.processes.take(s.t, "the server to start", func(*ServerProcess) bool { return true })
}

func (s *Server) listenForProcesses() {
	s.t.Helper()
	program := FakeServer(s.t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		s.t.Fatal(err)
	}
	s.Command = []string{program, "-remote", listener.Addr().String()}
	s.t.Cleanup(func() {
		_ = listener.Close()
		s.Crash()
	})
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go s.speakFor(&ServerProcess{Conn: conn, gone: make(chan struct{})})
		}
	}()
}

func (s *Server) speakFor(p *ServerProcess) {
	defer close(p.gone)
	in := bufio.NewReader(p)
	if hello, _ := in.ReadBytes('\n'); json.Unmarshal(hello, &p.Hello) == nil {
		s.processes.put(p)
		s.ServeLines(in, p)
	}
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
