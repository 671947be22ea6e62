// Package stub holds what replayed and mocked servers share: the handshake,
// and state that lasts as long as the run.
package stub

import (
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/runstate"
	"github.com/toolfault/toolfault/ledger"
)

// An Identity is what a server says of itself, as raw JSON.
type Identity struct {
	Capabilities, Info, Instructions []byte
	// Revision is the newest protocol revision that the server accepts in
	// initialize, or "" for any.
	Revision string
}

// Greet answers the handshake and the other requests that depend only on the
// server's identity. It reports false for any other request.
func (id Identity) Greet(c *call.Call) (call.Reply, bool) {
	about := []rawjson.Member{{Key: "capabilities", Value: id.Capabilities}, {Key: "instructions", Value: id.Instructions}}
	switch c.Method {
	case "initialize":
		revision := rawjson.Text(rawjson.Field(wire.Parse(c.Body).Params, "protocolVersion"))
		if newest := id.newest(); !mcp.IsValidProtocolVersion(revision) || revision > newest {
			revision = newest
		}
		return Result(c, rawjson.Object(append(about,
			rawjson.Member{Key: "protocolVersion", Value: rawjson.Quote(revision)}, rawjson.Member{Key: "serverInfo", Value: id.Info}))), true
	case "server/discover":
		return Result(c, rawjson.Object(append(about,
			rawjson.Member{Key: "supportedVersions", Value: wire.Array([][]byte{rawjson.Quote(wire.FirstStateless), rawjson.Quote(id.newest())})},
			rawjson.Member{Key: "_meta", Value: rawjson.WithField(nil, wire.MetaServerInfo, id.Info)}))), true
	case "ping", "logging/setLevel":
		return Result(c, []byte("{}")), true
	}
	return call.Reply{}, false
}

func (id Identity) newest() string {
	if id.Revision == "" {
		return wire.LastWithHandshake
	}
	return id.Revision
}

// Result answers a request with success.
func Result(c *call.Call, result []byte) call.Reply {
	return call.Reply{Body: wire.ResultMessage(c.ID, result), Effect: call.Committed}
}

// Refusal answers a request with a JSON-RPC error.
func Refusal(c *call.Call, code int, text string) call.Reply {
	return call.Reply{Body: wire.ErrorMessage(c.ID, code, text, nil), Effect: call.Failed}
}

// Failure answers a request that the replay or mock itself can't serve.
func Failure(c *call.Call, err error) call.Reply {
	return call.Reply{Body: wire.OwnErrorMessage(c.ID, wire.InternalError, err.Error()), Effect: call.NotRun, Err: err}
}

// UnknownMethod is a server's answer to a method that it lacks.
func UnknownMethod(c *call.Call) call.Reply {
	return Refusal(c, wire.MethodNotFound, "Method not found")
}

// StateOf returns the run's state, or one in memory where there is no run.
func StateOf(run *ledger.Run) runstate.Store {
	if run == nil {
		return &runstate.Memory{}
	}
	return run
}
