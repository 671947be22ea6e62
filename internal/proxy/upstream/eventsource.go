package upstream

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

// An eventSource is the channel to a server on the HTTP+SSE transport of
// 2024-11-05: messages come on one GET stream, and go to the endpoint that its
// first event names.
type eventSource struct {
	stream   *stream
	endpoint *url.URL
	ctx      context.Context
	stop     context.CancelFunc
}

// A refusalError is a server's HTTP answer to the attempt to connect.
type refusalError struct{ reply call.Reply }

func (e *refusalError) Error() string {
	return fmt.Sprintf("the server answered with status %d", e.reply.Status)
}

// notConnected is the reply to a message whose channel could not be opened.
func notConnected(id []byte, err error) call.Reply {
	if refusal := (*refusalError)(nil); errors.As(err, &refusal) {
		reply := exchange.AsMessage(id, refusal.reply)
		reply.Effect, reply.Err = call.NotRun, err
		return reply
	}
	return exchange.Unanswered(id, call.NotRun, err)
}

func openEventSource(r *remote, agentHeader http.Header) (*eventSource, error) {
	const timeout = 10 * time.Second
	e := &eventSource{}
	e.ctx, e.stop = context.WithCancel(r.lifetime)
	defer time.AfterFunc(timeout, e.stop).Stop()
	if err := e.open(r, agentHeader); err != nil {
		e.stop()
		return nil, err
	}
	return e, nil
}

func (e *eventSource) open(r *remote, agentHeader http.Header) error {
	header := withoutSession(agentHeader)
	header.Del("Content-Type")
	header.Set("Accept", wire.EventStream)
	response, err := r.send(e.ctx, &request{method: http.MethodGet, url: r.url, header: header})
	if err != nil {
		return err
	}
	noEndpoint := fmt.Errorf("%s named no endpoint, so it is no HTTP+SSE server", safeURL(r.url))
	if !BeginsStream(response.StatusCode, response.Header) {
		body, _ := r.readBody(response)
		if response.StatusCode < http.StatusBadRequest {
			return noEndpoint
		}
		return &refusalError{exchange.Answered(wire.ParseReply(body), response.StatusCode, response.Header, false)}
	}
	e.stream = r.newStream(response)
	for {
		event, err := e.stream.next()
		if err != nil || event.IsMessage() {
			e.stream.Close()
			return noEndpoint
		}
		if event.Name == "endpoint" {
			if e.endpoint, err = response.Request.URL.Parse(strings.TrimSpace(string(event.Data))); err != nil {
				e.stream.Close()
				return noEndpoint
			}
			return nil
		}
	}
}

// withoutSession copies an agent's header without the session id. That id is the
// shim's own, and means nothing to the server.
func withoutSession(agentHeader http.Header) http.Header {
	header := agentHeader.Clone()
	if header == nil {
		return http.Header{}
	}
	header.Del(mcp.HeaderSessionID)
	return header
}

func (e *eventSource) Read() ([]byte, error) {
	for {
		event, err := e.stream.next()
		if exchange.IsTooLarge(err) {
			return nil, err
		}
		if err != nil {
			e.stop()
			e.stream.Close()
			return nil, fmt.Errorf("the event stream from %s has ended", safeURL(e.stream.url))
		}
		if event.IsMessage() {
			return event.Data, nil
		}
	}
}

// Write keeps the order of messages by waiting for the server to accept each.
func (e *eventSource) Write(c *call.Call) (call.Reply, bool) {
	defer exchange.CallerOf(c).YieldSoon()()
	q := &request{method: http.MethodPost, url: e.endpoint, header: withoutSession(c.Header), body: wire.Trim(c.Body)}
	if len(q.body) == 0 {
		return call.Reply{}, true
	}
	q.header.Set("Content-Type", "application/json")
	response, err := e.stream.send(e.ctx, q)
	if err != nil {
		return exchange.Unanswered(c.ID, q.effect(), err), false
	}
	body, _ := e.stream.readBody(response)
	if response.StatusCode/100 != 2 {
		return exchange.Answered(wire.ParseReply(body), response.StatusCode, response.Header, false), false
	}
	return call.Reply{}, true
}

func (e *eventSource) Close() { e.stop() }
