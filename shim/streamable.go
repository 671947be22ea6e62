package shim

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
)

// streamable is the upstream for streamable HTTP. It sends each message with
// the header that it is given, and keeps no state: sessions are the caller's.
type streamable struct{ *remote }

// A posting is one POST and the reading of its answer.
type posting struct {
	streamable
	call *call.Call
	x    *exchange
	// agentWaits is the stage's context. The request has one of its own, since
	// it may go on after the agent has given up.
	agentWaits, ctx context.Context
	abort           context.CancelFunc
	// written closes when the request has left, and arrived when the server
	// has shown that it has it.
	written, arrived chan struct{}
}

func (s streamable) RoundTrip(ctx context.Context, c *call.Call) call.Reply {
	if ctx.Err() != nil {
		return silence(call.NotRun)
	}
	p := &posting{streamable: s, call: c, x: exchangeOf(ctx), agentWaits: ctx}
	p.written, p.arrived = make(chan struct{}), make(chan struct{})
	p.ctx, p.abort = context.WithCancel(s.lifetime)
	expected := expect(c.Body)
	if expected.met() {
		defer p.x.yieldSoon()()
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
	if isEventStream(response.StatusCode, response.Header) {
		return p.readStream(response, expected)
	}
	defer p.abort()
	body, err := s.readBody(response)
	if err != nil {
		return p.failure(call.Unknown, err)
	}
	return answered(body, response.StatusCode, response.Header, p.cancelled())
}

// address is the server's URL with the agent's query added.
func (s streamable) address(x *exchange) *url.URL {
	if x.query == "" {
		return s.url
	}
	address := *s.url
	if address.RawQuery != "" {
		address.RawQuery += "&"
	}
	address.RawQuery += x.query
	return &address
}

func (r *remote) readBody(response *http.Response) ([]byte, error) {
	defer response.Body.Close()
	body, err := wire.ReadBody(response.Body, response.ContentLength, r.limit)
	if err != nil {
		return nil, fmt.Errorf("reading the reply from %s: %w", public(r.url), err)
	}
	return body, nil
}

func (p *posting) cancelled() bool { return noticeOf(p.agentWaits) != nil }

func (p *posting) failure(effect call.Effect, err error) call.Reply {
	if p.agentWaits.Err() != nil {
		return silence(effect)
	}
	if p.lifetime.Err() != nil {
		err = errClosing
	}
	return unanswered(p.call.ID, effect, err)
}

// agentGaveUp cancels as the revision has it: a stateless request by closing
// its response, an older one by the agent's notice if there is one. The older
// call is still listened to, for the ledger's sake.
func (p *posting) agentGaveUp() {
	p.x.Yield()
	if notice := noticeOf(p.agentWaits); notice != nil && !p.call.Stateless && p.awaitArrival() {
		p.sendNotice(notice)
	}
	if p.call.Stateless || !isRecorded(p.call) {
		p.abort()
		return
	}
	evicted, leave := p.x.slots.park()
	defer leave()
	select {
	case <-p.ctx.Done():
	case <-evicted:
	case <-time.After(lateReplyWindow):
	}
	p.abort()
}

// awaitArrival keeps a notice, which takes another connection, behind its
// request. A server that answers in plain JSON shows nothing until it is done,
// so there the request gets a head start.
func (p *posting) awaitArrival() bool {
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

func (p *posting) sendNotice(notice *call.Call) {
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
func (p *posting) readStream(response *http.Response, expected *expectation) call.Reply {
	p.x.open(response.StatusCode, response.Header)
	stream := p.newStream(response)
	owed := !expected.met()
	for !owed || !expected.met() {
		event, err := stream.next()
		if err != nil && owed && p.resume(stream, err) {
			continue
		}
		if err != nil {
			p.abort()
			stream.close()
			if !owed || p.call.Method == methodListen && errors.Is(err, io.EOF) && p.x.header != nil {
				return accepted() // the end of the stream says it all
			}
			if errors.Is(err, io.EOF) {
				err = errors.New("the stream ended first")
			}
			return p.failure(call.Unknown, fmt.Errorf("reading the reply from %s: %w", public(p.url), err))
		}
		if event.IsMessage() && expected.take(parseFrame(event.Data)) {
			p.x.carry(event)
		} else {
			p.x.aside(event)
		}
	}
	p.x.follow(func(ctx context.Context) {
		defer p.abort()
		defer context.AfterFunc(ctx, p.abort)()
		stream.relay(p.x.aside)
	})
	return answered(expected.body(), response.StatusCode, response.Header, p.cancelled())
}

// resume fetches the rest of a stream that ended early. The agent could do that
// itself, but the reply would then pass by the faults and the ledger.
func (p *posting) resume(stream *stream, cause error) bool {
	const maxFruitless = 3
	if isTooLarge(cause) || p.call.Stateless || stream.lastID == "" {
		return false
	}
	stream.close()
	header := p.call.Header.Clone()
	header.Del("Content-Type")
	for fruitless := 0; fruitless < maxFruitless && p.agentWaits.Err() == nil; fruitless++ {
		switch status := stream.reopen(p.ctx, header); {
		case status == http.StatusOK:
			return true
		case status != 0 && status != http.StatusConflict:
			return false
		}
	}
	return false
}

// control relays a GET, DELETE or OPTIONS.
func (s streamable) control(ctx context.Context, method string) call.Reply {
	x := exchangeOf(ctx)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.lifetime, cancel)()
	response, err := s.send(ctx, &request{method: method, url: s.address(x), header: x.header})
	if err != nil {
		return unanswered(nil, call.NotRun, err)
	}
	if !isEventStream(response.StatusCode, response.Header) {
		body, err := s.readBody(response)
		if err != nil {
			return unanswered(nil, call.Unknown, err)
		}
		return call.Reply{Body: body, Status: response.StatusCode, Header: response.Header}
	}
	x.open(response.StatusCode, response.Header)
	s.newStream(response).relay(func(event wire.Event) bool {
		// An older server's endpoint would lead the agent around the shim.
		return event.Name != "endpoint" && x.aside(event)
	})
	return accepted()
}
