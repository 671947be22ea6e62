package upstream

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

// A pipe is a channel whose server the test plays. It is all that a new
// transport has to implement.
type pipe struct {
	toServer, fromServer chan string
	closed               chan struct{}
	once                 sync.Once
}

func newPipe() *pipe {
	return &pipe{toServer: make(chan string, 16), fromServer: make(chan string, 16), closed: make(chan struct{})}
}

func (p *pipe) Read() ([]byte, error) {
	select {
	case frame := <-p.fromServer:
		return []byte(frame), nil
	case <-p.closed:
		return nil, io.EOF
	}
}

func (p *pipe) Write(c *call.Call) (call.Reply, bool) {
	p.toServer <- string(c.Body)
	return call.Reply{}, true
}

func (p *pipe) Close() { p.once.Do(func() { close(p.closed) }) }

func (p *pipe) transport() channelTransport {
	return func(http.Header) (channel, error) { return p, nil }
}

func testSettings() *Settings { return &Settings{Limit: 1 << 20, Stderr: io.Discard} }

// begin sends a message, and returns its exchange and where its reply will come.
func begin(to call.Stage, header http.Header, body string) (*exchange.Exchange, <-chan call.Reply) {
	x, reply := exchange.NewOwn(context.Background(), []byte(body), nil), make(chan call.Reply, 1)
	x.Header = header
	go func() { reply <- to.RoundTrip(x.Context(), x.Call(wire.Parse(x.Body))) }()
	return x, reply
}

func send(to call.Stage, header http.Header, body string) call.Reply {
	_, reply := begin(to, header, body)
	return <-reply
}

const toolCall = `{"id":1,"method":"tools/call"}`

func TestRequestsWithOneIDGetTheirOwnReplies(t *testing.T) {
	p, unsolicited := newPipe(), make(chan string, 1)
	link, _ := p.transport().connect(testSettings(), func(frame []byte) { unsolicited <- string(frame) })
	defer link.Close()
	_, first := begin(link, nil, toolCall)
	<-p.toServer
	_, second := begin(link, nil, toolCall)
	renamed := string(wire.Parse([]byte(<-p.toServer)).ID)
	p.fromServer <- `{"id":99,"result":"nobody's"}`
	p.fromServer <- `{"id":` + renamed + `,"result":"second"}`
	p.fromServer <- `{"id":1,"result":"first"}`
	got := string((<-first).Body) + string((<-second).Body) + <-unsolicited
	if want := `{"id":1,"result":"first"}{"id":1,"result":"second"}{"id":99,"result":"nobody's"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheEndOfAChannelLeavesOnlySentCallsUnknown(t *testing.T) {
	p := newPipe()
	link, _ := p.transport().connect(testSettings(), func([]byte) {})
	_, pending := begin(link, nil, toolCall)
	<-p.toServer
	p.Close()
	if cause := <-link.Lost; !errors.Is(cause, io.EOF) {
		t.Errorf("the cause is %v", cause)
	}
	if sent, later := <-pending, send(link, nil, toolCall); sent.Effect != call.Unknown || later.Effect != call.NotRun {
		t.Errorf("the sent call is %s, and the later one %s", sent.Effect, later.Effect)
	}
}

func TestACancelledCallIsListenedToForAWhile(t *testing.T) {
	for delay, want := range map[time.Duration]call.Effect{lateReplyTimeout / 2: call.Committed, lateReplyTimeout * 2: call.Unknown} {
		synctest.Test(t, func(t *testing.T) {
			p := newPipe()
			link, _ := p.transport().connect(testSettings(), func([]byte) {})
			defer link.Close()
			x, reply := begin(link, nil, toolCall)
			<-p.toServer
			notice := exchange.CancelMessage([]byte("1"))
			x.GiveUp(&exchange.Cancellation{Notice: &call.Call{Body: notice}})
			if got := <-p.toServer; got != string(notice) {
				t.Errorf("the server got %s", got)
			}
			time.Sleep(delay)
			p.fromServer <- `{"id":1,"result":{}}`
			if got := (<-reply).Effect; got != want {
				t.Errorf("an answer after %v gives %s, want %s", delay, got, want)
			}
		})
	}
}

func TestASessionEndsWhenDeletedOrLeftIdle(t *testing.T) {
	for name, end := range map[string]func(Endpoint, http.Header){
		"deleted": func(e Endpoint, session http.Header) { e.Control(t.Context(), http.MethodDelete, session, nil) },
		"idle":    func(Endpoint, http.Header) { time.Sleep(idleTimeout + time.Minute) },
	} {
		synctest.Test(t, func(t *testing.T) {
			p := newPipe()
			endpoint, _ := p.transport().serve(testSettings())
			defer endpoint.Close()
			_, opened := begin(endpoint, http.Header{}, `{"id":1,"method":"initialize"}`)
			<-p.toServer
			p.fromServer <- `{"id":1,"result":{}}`
			session := (<-opened).Header
			time.Sleep(idleTimeout - time.Minute)
			const notification = `{"method":"notifications/initialized"}`
			before := send(endpoint, session, notification).Status
			end(endpoint, session)
			if after := send(endpoint, session, notification).Status; before != http.StatusAccepted || after != http.StatusNotFound {
				t.Errorf("%s: status %d before and %d after", name, before, after)
			}
			<-p.closed
		})
	}
}

func TestAServerThatIgnoresDiscoverDeclinesItOverHTTP(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		endpoint, _ := newPipe().transport().serve(testSettings())
		defer endpoint.Close()
		reply := send(endpoint, http.Header{}, `{"id":1,"method":"server/discover"}`)
		if reply.Status != http.StatusBadRequest || wire.Parse(reply.Body).ErrorCode() != wire.MethodNotFound {
			t.Errorf("got %d %s", reply.Status, reply.Body)
		}
	})
}
