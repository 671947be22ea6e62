package upstream

import (
	"net/http"

	"github.com/toolfault/toolfault/call"
)

// transportFor chooses the transport to a server. A new one gets a case here.
func transportFor(server Server, s *Settings) (transport, error) {
	switch {
	case server.Offline != nil:
		return offline{server.Offline(s.Run)}, nil
	case server.URL != "":
		return newRemote(server, s)
	default:
		return channelTransport(func(http.Header) (channel, error) { return startProcess(server, s) }), nil
	}
}

// A transport makes connections to one server. One that only carries messages
// need not implement it: it implements channel, and is a channelTransport.
type transport interface {
	// connect implements Connect.
	connect(s *Settings, unsolicited func(frame []byte)) (*Link, error)
	// serve implements Serve.
	serve(s *Settings) (Endpoint, error)
}

// A channel carries messages both ways, with nothing to pair them but their
// ids. A process's pipes are one, and so is HTTP+SSE.
type channel interface {
	// Read returns the server's next frame. Any error but a *wire.TooLargeError
	// ends the channel, and says why. One goroutine calls it.
	Read() ([]byte, error)
	// Write sends c.Body. If that fails it returns the reply that says so. It
	// may be called from several goroutines at once.
	Write(c *call.Call) (failure call.Reply, ok bool)
	// Close ends the channel, and with it a Read. It may be called again.
	Close()
}

// A channelTransport opens a new channel to a server. The header is the agent's,
// or nil. Pairing replies, cancellation and HTTP sessions are added on top of it.
type channelTransport func(agentHeader http.Header) (channel, error)

func (open channelTransport) connect(s *Settings, unsolicited func([]byte)) (*Link, error) {
	ch, err := open(nil)
	if err != nil {
		return nil, err
	}
	lost := make(chan error, 1)
	link := &Link{Connection: newDuplex(s, ch, unsolicited).reportEnd(lost), Lost: lost}
	if p, ok := ch.(*process); ok {
		link.Process = p.Process
	}
	return link, nil
}

func (open channelTransport) serve(s *Settings) (Endpoint, error) {
	first, err := open(nil)
	if err != nil {
		return nil, err
	}
	return newBridge(s, first, open), nil
}
