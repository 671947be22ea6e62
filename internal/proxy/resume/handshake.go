// Package resume carries an agent's MCP session over to a server that has not
// seen it, so that an agent which outlives a trial still gets fresh servers.
package resume

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/version"
)

const (
	// MaxMessage is the size of the largest message that is worth showing to a Handshake.
	MaxMessage = 64 << 10
	// Timeout bounds the wait for a server's reply to one message of a handshake.
	Timeout = time.Minute

	maxSettings = 64
)

// A Handshake holds the messages with which an agent set up its session.
type Handshake struct {
	initialize []byte
	// settings are the later requests whose effect lasts for the session.
	settings [][]byte
}

// Guess returns a handshake for a session whose own was not seen. The revision may be "".
func Guess(revision string) Handshake {
	params := rawjson.Object([]rawjson.Member{
		// A client that names no revision speaks the last one that didn't ask for it.
		{Key: "protocolVersion", Value: rawjson.Quote(cmp.Or(revision, "2025-03-26"))},
		{Key: "capabilities", Value: []byte("{}")},
		{Key: "clientInfo", Value: rawjson.WithField([]byte(`{"name":"toolfault"}`), "version", rawjson.Quote(version.Current().Version))},
	})
	return Handshake{initialize: wire.RequestMessage([]byte(exchange.ResumeID), exchange.MethodInitialize, params)}
}

// Note keeps a copy of one of the agent's messages, if it sets up the session.
func (h *Handshake) Note(m wire.Message) {
	request := func() []byte {
		return wire.OneLine(wire.RequestMessage([]byte(exchange.ResumeID), m.Method, m.Params))
	}
	switch m.Method {
	case exchange.MethodInitialize:
		*h = Handshake{initialize: request()}
	case "logging/setLevel", "resources/subscribe", "resources/unsubscribe":
		setting := request()
		h.settings = slices.DeleteFunc(h.settings, func(earlier []byte) bool { return bytes.Equal(earlier, setting) })
		h.settings = append(h.settings[max(0, len(h.settings)+1-maxSettings):], setting)
	}
}

// Messages returns what to send to a new server, each after the reply to the one before.
// The requests among them have the id exchange.ResumeID.
func (h *Handshake) Messages() [][]byte {
	if h.initialize == nil {
		return nil
	}
	return append([][]byte{h.initialize, wire.RequestMessage(nil, exchange.MethodInitialized, nil)}, h.settings...)
}
