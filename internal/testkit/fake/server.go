// Package fake is an MCP server that speaks raw bytes, on every transport and
// in both protocol eras. It shares no code with the shim that it tests.
//
// Unaided, it answers the handshake, the lists, and its two tools: get_item and
// add_item. Any other request waits for a handler, or for the test to answer it.
package fake

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"
)

// Transport is a way to carry MCP.
type Transport string

// SSE is the older HTTP+SSE transport, and HTTP is streamable HTTP.
const (
	Stdio Transport = "stdio"
	HTTP  Transport = "http"
	SSE   Transport = "sse"
)

// The stock tools. Write appends its arguments to the journal, then answers.
const (
	Read  = "get_item"
	Write = "add_item"
)

// A Message is a line, a body or an event's data, as it arrived.
type Message struct {
	Raw string
	// Header is that of the HTTP request or response that carried it, if any.
	Header http.Header
}

// Get returns the raw JSON at a gjson path, or "".
func (m Message) Get(path string) string { return m.lookUp(path).Raw }

// Text returns the value at a gjson path as text, or "".
func (m Message) Text(path string) string { return m.lookUp(path).String() }

func (m Message) lookUp(path string) gjson.Result {
	return gjson.Get(strings.TrimPrefix(m.Raw, "\ufeff"), path)
}

// ID returns the raw id, or "".
func (m Message) ID() string { return m.Get("id") }

// Method returns the method, or "" for a response or a batch.
func (m Message) Method() string { return m.Text("method") }

// Version returns the revision that a stateless request names, or "".
func (m Message) Version() string {
	return m.Text(`params._meta.io\.modelcontextprotocol/protocolVersion`)
}

// Name returns what belongs in the Mcp-Name header, or "".
func (m Message) Name() string {
	return cmp.Or(m.Text("params.name"), m.Text("params.uri"), m.Text("params.taskId"))
}

// String returns the start of the message, for a test's report.
func (m Message) String() string { return fmt.Sprintf("%.400s", m.Raw) }

// A Request is any message that the server received, and the way back to its sender.
type Request struct {
	Message
	// Closed is closed when the connection or HTTP exchange has ended.
	Closed <-chan struct{}

	send     func(message string, last bool)
	exchange *exchange
}

// Send sends a message ahead of the reply.
func (r *Request) Send(message string) { r.send(message, false) }

// Reply sends the last message of the exchange.
func (r *Request) Reply(message string) { r.send(message, true) }

// Answer replies with a raw result.
func (r *Request) Answer(result string) {
	r.Reply(`{"jsonrpc":"2.0","id":` + r.ID() + `,"result":` + result + `}`)
}

// Complete replies with a result of these members and what the request's era adds.
func (r *Request) Complete(members string) {
	if r.Version() != "" {
		members += `,"resultType":"complete"`
		if r.Method() != "tools/call" && r.Method() != "prompts/get" {
			members += `,"ttlMs":0,"cacheScope":"private"`
		}
	}
	r.Answer("{" + members + "}")
}

// Return replies with a tool's result that holds a JSON object twice, as
// structure and as text.
func (r *Request) Return(object string) {
	r.Complete(`"content":[{"type":"text","text":` + string(gjson.AppendJSONString(nil, object)) + `}],"structuredContent":` + object)
}

// Refuse replies with a JSON-RPC error.
func (r *Request) Refuse(code int, text string) {
	r.Reply(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`, r.ID(), code, text))
}

// A Server is ready for use once its fields are set.
type Server struct {
	// Journal is the file that lists the writes performed, one a line.
	Journal string
	// Observe, if set, sees every message, in order of arrival.
	Observe func(*Request)
	// Unknown, if set, gets the requests that nothing else answers.
	Unknown func(*Request)
	// Sessionless makes streamable HTTP give out no sessions, and ask for none.
	Sessionless atomic.Bool

	mu       sync.Mutex
	handlers map[string]func(*Request)
	sessions map[string]*session
	opened   int
	push     func(message string)
}

// Handle replaces the stock behaviour for a method. The handler must not block.
func (s *Server) Handle(method string, handler func(*Request)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.handlers == nil {
		s.handlers = map[string]func(*Request){}
	}
	s.handlers[method] = handler
}

// Push sends a message that belongs to no request, on the newest stream that
// can carry one. It reports whether there was such a stream.
func (s *Server) Push(message string) bool {
	s.mu.Lock()
	push := s.push
	s.mu.Unlock()
	if push != nil {
		push(message)
	}
	return push != nil
}

func (s *Server) pushWith(push func(message string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.push = push
}

func (s *Server) receive(r *Request) {
	if s.Observe != nil {
		s.Observe(r)
	}
	s.mu.Lock()
	handler := s.handlers[r.Method()]
	s.mu.Unlock()
	switch {
	case handler != nil:
		handler(r)
	case r.Method() != "" && r.ID() != "":
		s.stock(r)
	}
}

const (
	capabilities = `"capabilities":{"tools":{"listChanged":true},"resources":{},"prompts":{}}`
	serverInfo   = `{"name":"fake","version":"1"}`
	tools        = `"tools":[{"name":"get_item","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}},` +
		`{"name":"add_item","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":false}}]`
)

func (s *Server) stock(r *Request) {
	method := r.Method()
	switch {
	case method == "initialize":
		r.Complete(`"protocolVersion":` + r.Get("params.protocolVersion") + `,` + capabilities + `,"serverInfo":` + serverInfo)
	case method == "server/discover":
		r.Complete(`"supportedVersions":["2026-07-28"],` + capabilities + `,"_meta":{"io.modelcontextprotocol/serverInfo":` + serverInfo + `}`)
	case method == "ping":
		r.Answer(`{}`)
	case method == "tools/list":
		r.Complete(tools)
	case method == "resources/list":
		r.Complete(`"resources":[{"name":"note","uri":"fake://note"}]`)
	case method == "resources/templates/list":
		r.Complete(`"resourceTemplates":[]`)
	case method == "resources/read":
		r.Complete(`"contents":[{"uri":` + r.Get("params.uri") + `,"text":"note 4711"}]`)
	case method == "prompts/list":
		r.Complete(`"prompts":[{"name":"greet"}]`)
	case method == "prompts/get":
		r.Complete(`"messages":[{"role":"user","content":{"type":"text","text":"Greet guest 4711"}}]`)
	case method == "tools/call" && (r.Name() == Read || r.Name() == Write):
		s.useTool(r)
	case s.Unknown != nil:
		s.Unknown(r)
	}
}

// useTool gives back its arguments, so that a test chooses the result.
func (s *Server) useTool(r *Request) {
	arguments := cmp.Or(r.Get("params.arguments"), "{}")
	if r.Name() == Write {
		if err := s.record(arguments); err != nil {
			r.Refuse(-32603, err.Error())
			return
		}
	}
	r.Return(arguments)
}

func (s *Server) record(arguments string) error {
	file, err := os.OpenFile(s.Journal, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(gjson.Get(arguments, "@ugly").Raw + "\n")
	return cmp.Or(err, file.Close())
}
