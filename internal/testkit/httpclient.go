package testkit

import (
	"bufio"
	"context"
	"io"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit/fake"
)

// An HTTPClient makes single exchanges of streamable HTTP. It follows no
// redirect and decodes nothing.
type HTTPClient struct {
	URL string
	// Header is added to every request.
	Header http.Header

	client    *Client
	transport *http.Transport
	hangUp    map[string]context.CancelFunc
	finished  inbox[string] // the raw ids of requests whose exchange is over
	mu        sync.Mutex
	session   string
}

// Dial returns a streamable HTTP client of an endpoint, before any handshake.
func Dial(t testing.TB, era Era, endpoint string) *Client {
	c := &Client{Era: era, t: t}
	c.HTTP = &HTTPClient{
		URL: endpoint, Header: http.Header{}, client: c, hangUp: map[string]context.CancelFunc{},
		transport: &http.Transport{DisableCompression: true},
	}
	c.send = c.HTTP.send
	t.Cleanup(c.HTTP.CloseIdleConnections)
	return c
}

// DialSSE returns a client of the older HTTP+SSE transport, before any handshake.
func DialSSE(t testing.TB, era Era, endpoint string) *Client {
	t.Helper()
	c := Dial(t, era, endpoint)
	c.HTTP.Listen()
	base, err := url.Parse(endpoint)
	if err == nil {
		base, err = base.Parse(c.Next().Raw)
	}
	if err != nil {
		t.Fatal(err)
	}
	c.HTTP.URL = base.String()
	return c
}

// Request builds a request with the headers that the era and the body call for.
func (h *HTTPClient) Request(method, body string) *http.Request {
	t := h.client.t
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, h.URL, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	set := func(name, value string) {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	message := fake.Message{Raw: body}
	set("Accept", "application/json, text/event-stream")
	set("Content-Type", "application/json")
	if message.Method() != "initialize" {
		set("Mcp-Protocol-Version", string(h.client.Era))
		set("Mcp-Session-Id", h.Session())
	}
	if h.client.Era == Stateless {
		set("Mcp-Method", message.Method())
		set("Mcp-Name", message.Name())
	}
	maps.Copy(request.Header, h.Header)
	return request
}

// Session returns the id that the server gave, or "".
func (h *HTTPClient) Session() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.session
}

// A Response is an HTTP response whose body has yet to be read.
type Response struct {
	*http.Response
	t testing.TB
}

// Text reads the body to its end.
func (r Response) Text() string {
	r.t.Helper()
	body, err := io.ReadAll(r.Body)
	if err != nil {
		r.t.Fatalf("reading a response, after %.300q: %v", body, err)
	}
	return string(body)
}

// CloseIdleConnections closes the connections that are kept for later requests.
func (h *HTTPClient) CloseIdleConnections() { h.transport.CloseIdleConnections() }

// Start sends a request. The function returned waits for the response's headers.
func (h *HTTPClient) Start(request *http.Request) func() Response {
	t := h.client.t
	type outcome struct {
		response *http.Response
		err      error
	}
	var done inbox[outcome]
	go func() {
		response, err := h.transport.RoundTrip(request) //nolint:bodyclose // the test's context ends it
		done.put(outcome{response, err})
	}()
	return func() Response {
		t.Helper()
		got := done.take(t, "the headers of a response", func(outcome) bool { return true })
		if got.err != nil {
			t.Fatal(got.err)
		}
		return Response{got.response, t}
	}
}

// Do sends a request and waits for the response's headers.
func (h *HTTPClient) Do(request *http.Request) Response {
	h.client.t.Helper()
	return h.Start(request)()
}

// Post sends a message. The function returned waits for the response's headers.
func (h *HTTPClient) Post(message string) func() Response {
	return h.Start(h.Request(http.MethodPost, message))
}

// Listen opens the GET stream, whose messages then reach the client.
func (h *HTTPClient) Listen() {
	t := h.client.t
	t.Helper()
	response := h.Do(h.Request(http.MethodGet, ""))
	if response.StatusCode != http.StatusOK {
		t.Fatalf("GET was answered with %s", response.Status)
	}
	go h.deliver(response.Response, "")
}

// send waits for a notification or a response to be accepted, as real clients do.
func (h *HTTPClient) send(body string) {
	t := h.client.t
	t.Helper()
	request, message := h.Request(http.MethodPost, body), fake.Message{Raw: body}
	if !strings.HasPrefix(body, "[") && (message.Method() == "" || message.ID() == "") {
		if response := h.Do(request); response.Text() != "" || response.StatusCode != http.StatusAccepted {
			t.Fatalf("%v was answered with %s, want an empty 202", message, response.Status)
		}
		return
	}
	ctx, hangUp := context.WithCancel(request.Context())
	h.hangUp[message.ID()] = hangUp
	go func() {
		defer h.finished.put(message.ID())
		if response, err := h.transport.RoundTrip(request.WithContext(ctx)); err == nil {
			h.deliver(response, message.ID())
			_ = response.Body.Close()
		}
	}()
}

func (h *HTTPClient) deliver(response *http.Response, to string) {
	if id := response.Header.Get("Mcp-Session-Id"); id != "" {
		h.mu.Lock()
		h.session = id
		h.mu.Unlock()
	}
	put := func(raw string) {
		h.client.inbox.put(Received{Message: fake.Message{Raw: raw, Header: response.Header}, Status: response.StatusCode, To: to})
	}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		for event := range Events(response.Body) {
			if event.Data != "" {
				put(event.Data)
			}
		}
	} else if body, err := io.ReadAll(response.Body); err == nil && response.StatusCode != http.StatusAccepted {
		put(string(body))
	}
}

// An Event is a server-sent event.
type Event struct{ ID, Data string }

// Events yields each complete event of a stream that has a data field.
func Events(stream io.Reader) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		var event Event
		var data []string
		for lines := bufio.NewReader(stream); ; {
			line, err := lines.ReadString('\n')
			if err != nil {
				return
			}
			line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
			field, value, _ := strings.Cut(line, ":")
			value = strings.TrimPrefix(value, " ")
			switch {
			case field == "id":
				event.ID = value
			case field == "data":
				data = append(data, value)
			case line == "":
				if event.Data = strings.Join(data, "\n"); data != nil && !yield(event) {
					return
				}
				event, data = Event{}, nil
			}
		}
	}
}
