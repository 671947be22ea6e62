package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

// streamable is the upstream for streamable HTTP. It sends each message with
// the header that it is given, and keeps no state: sessions are the caller's.
type streamable struct {
	*remote
	// agentOnHTTP is set if the agent can see a response end without a reply.
	agentOnHTTP bool
}

// A postRequest is one POST and the reading of its answer.
type postRequest struct {
	streamable
	call *call.Call
	x    exchange.Caller
	// agentCtx is the stage's context. The HTTP request uses ctx, since it may go on
	// after the agent has given up.
	agentCtx, ctx context.Context
	abort         context.CancelFunc
	// written closes when the request has left, and arrived when the server
	// has shown that it has it.
	written, arrived chan struct{}
}

func (s streamable) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	if ctx.Err() != nil {
		return exchange.Silent(call.NotRun)
	}
	p := &postRequest{streamable: s, call: c, x: exchange.CallerOf(c), agentCtx: ctx}
	p.written, p.arrived = make(chan struct{}), make(chan struct{})
	p.ctx, p.abort = context.WithCancel(s.lifetime)
	expected := expect(c.Body)
	if expected.complete() {
		defer p.x.YieldSoon()()
	} else {
		p.x.Yield()
	}
	defer context.AfterFunc(ctx, p.agentGaveUp)()

	q := &request{method: http.MethodPost, url: s.address(p.x), header: c.Header, body: c.Body}
	q.written = sync.OnceFunc(func() { close(p.written) })
	response, err := s.send(p.ctx, q)
	if err != nil {
		defer p.abort()
		return p.failure(q.effect(), err)
	}
	close(p.arrived)
	if BeginsStream(response.StatusCode, response.Header) {
		return p.readStream(response, expected)
	}
	defer p.abort()
	body, err := s.readBody(response)
	if err != nil {
		return p.failure(call.Unknown, err)
	}
	return exchange.Answered(p.x.ParseReply(body), response.StatusCode, response.Header, p.cancelled())
}

// address is the server's URL with the agent's query added.
func (s streamable) address(x exchange.Caller) *url.URL {
	if x.Query() == "" {
		return s.url
	}
	address := *s.url
	if address.RawQuery != "" {
		address.RawQuery += "&"
	}
	address.RawQuery += x.Query()
	return &address
}

func (r *remote) readBody(response *http.Response) ([]byte, error) {
	defer response.Body.Close()
	body, err := wire.ReadBody(response.Body, response.ContentLength, r.Limit)
	if err != nil {
		return nil, fmt.Errorf("reading the reply from %s: %w", safeURL(r.url), err)
	}
	return body, nil
}

// cancelled holds once nobody waits for the request, since a cancellation that comes later still reaches the server.
func (p *postRequest) cancelled() bool { return p.agentCtx.Err() != nil }

func (p *postRequest) failure(effect call.Effect, err error) call.Reply {
	if p.agentCtx.Err() != nil {
		return exchange.Silent(effect)
	}
	if p.lifetime.Err() != nil {
		err = exchange.ErrClosing
	}
	return exchange.Unanswered(p.call.ID, effect, err)
}

// agentGaveUp cancels the request in the way that its protocol revision asks. A
// stateless request has its response closed. For an older one the agent's
// notification is sent on, if there is one, and a late reply is still read, so
// that the ledger learns whether the call ran.
func (p *postRequest) agentGaveUp() {
	p.x.Yield()
	if notice := exchange.CancelNotice(p.agentCtx); notice != nil && !p.call.Stateless && p.awaitArrival() {
		p.sendNotice(notice)
	}
	if p.call.Stateless || !isRecorded(p.call) {
		p.abort()
		return
	}
	evicted, leave := p.x.Park()
	defer leave()
	select {
	case <-p.ctx.Done():
	case <-evicted:
	case <-time.After(lateReplyTimeout):
	}
	p.abort()
}

// awaitArrival waits until the server has the request, so that a cancellation on
// another connection can't arrive first. A server that answers in plain JSON gives
// no sign until it is done, so the wait is limited to headStart.
func (p *postRequest) awaitArrival() bool {
	const headStart = 250 * time.Millisecond
	select {
	case <-p.written:
	case <-p.ctx.Done():
		return false
	}
	select {
	case <-p.arrived:
	case <-time.After(headStart):
	}
	return true
}

func (p *postRequest) sendNotice(notice *call.Call) {
	header := notice.Header
	if header == nil {
		header = p.call.Header
	}
	response, err := p.send(p.lifetime, &request{method: http.MethodPost, url: p.address(p.x), header: header, body: notice.Body})
	if err == nil {
		_, _ = p.readBody(response)
	}
}

// readStream passes on the events of a response until the reply is among them.
func (p *postRequest) readStream(response *http.Response, expected *expectation) call.Reply {
	p.x.OpenStream(response.StatusCode, response.Header)
	stream := p.newStream(response)
	expectsReply := !expected.complete()
	for !expectsReply || !expected.complete() {
		event, err := stream.next()
		if err != nil && expectsReply && p.resume(stream, err) {
			continue
		}
		if err != nil {
			p.abort()
			stream.Close()
			if !expectsReply || p.call.Method == exchange.MethodListen && errors.Is(err, io.EOF) && p.agentOnHTTP {
				return exchange.Accepted() // the agent sees the stream end, and needs no error
			}
			if errors.Is(err, io.EOF) {
				err = errors.New("the stream ended first")
			}
			return p.failure(call.Unknown, fmt.Errorf("reading the reply from %s: %w", safeURL(p.url), err))
		}
		if event.IsMessage() && expected.take(parseFrame(event.Data)) {
			p.x.AddReplyEvent(event)
		} else {
			p.x.Forward(event)
		}
	}
	p.x.AfterReply(func(ctx context.Context) {
		defer p.abort()
		defer context.AfterFunc(ctx, p.abort)()
		stream.relay(p.x.Forward)
	})
	return exchange.Answered(p.x.ParseReply(expected.body()), response.StatusCode, response.Header, p.cancelled())
}

// resume fetches the rest of a stream that ended early. The agent could do that
// itself, but the reply would then pass by the faults and the ledger.
func (p *postRequest) resume(stream *stream, cause error) bool {
	const maxFailures = 3
	if exchange.IsTooLarge(cause) || p.call.Stateless || stream.lastID == "" {
		return false
	}
	stream.Close()
	header := p.call.Header.Clone()
	header.Del("Content-Type")
	for failures := 0; failures < maxFailures && p.agentCtx.Err() == nil; failures++ {
		switch status := stream.reopen(p.ctx, header); {
		case status == http.StatusOK:
			return true
		case status != 0 && status != http.StatusConflict:
			return false
		}
	}
	return false
}

// Control relays a GET, DELETE or OPTIONS.
func (s streamable) Control(ctx context.Context, method string, header http.Header, x exchange.Caller) call.Reply {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.lifetime, cancel)()
	response, err := s.send(ctx, &request{method: method, url: s.address(x), header: header})
	if err != nil {
		return exchange.Unanswered(nil, call.NotRun, err)
	}
	if !BeginsStream(response.StatusCode, response.Header) {
		body, err := s.readBody(response)
		if err != nil {
			return exchange.Unanswered(nil, call.Unknown, err)
		}
		return call.Reply{Body: body, Status: response.StatusCode, Header: response.Header}
	}
	x.OpenStream(response.StatusCode, response.Header)
	s.newStream(response).relay(func(event wire.Event) bool {
		// An HTTP+SSE server's endpoint would lead the agent around the shim.
		return event.Name != "endpoint" && x.Forward(event)
	})
	return exchange.Accepted()
}
