package upstream

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

// MirrorInHeader sets the headers in which a stateless request repeats its body.
func MirrorInHeader(header http.Header, body, inputSchema []byte) {
	m := wire.Parse(body)
	if revision := m.Revision(); revision != "" {
		header.Set(mcp.HeaderProtocolVersion, revision)
	}
	header.Set(mcp.HeaderMethod, m.Method)
	header.Del(mcp.HeaderName)
	if name, named := exchange.RoutingName(m); named {
		encoded, _ := mcp.EncodeHeaderValue(name)
		header.Set(mcp.HeaderName, encoded)
	}
	if inputSchema == nil {
		return // without a schema, the parameter headers stay as they are
	}
	for name := range header {
		if strings.HasPrefix(name, mcp.HeaderParamPrefix) {
			delete(header, name)
		}
	}
	if tool := toolWithHeaders(inputSchema); tool != nil {
		for name, value := range mcp.GenerateParamHeaders(tool, m.Params) {
			header.Set(name, value)
		}
	}
}

func toolWithHeaders(inputSchema []byte) *mcp.Tool {
	if !bytes.Contains(inputSchema, []byte("x-mcp-header")) {
		return nil
	}
	return &mcp.Tool{RawInputSchema: inputSchema}
}

// checkHeaders refuses a stateless request whose headers and body differ. An HTTP
// server must do this, and a stdio server sees no headers.
func checkHeaders(c *call.Call, m wire.Message) (refusal call.Reply, ok bool) {
	if !c.Stateless || !m.IsRequest() {
		return call.Reply{}, true
	}
	if m.Revision() == "" {
		err := fmt.Errorf("the request's _meta lacks %q", wire.MetaRevision)
		return exchange.Refused(c.ID, http.StatusBadRequest, wire.InvalidParams, err), false
	}
	if err := mismatch(c, m); err != nil {
		return exchange.Refused(c.ID, http.StatusBadRequest, mcp.HEADER_MISMATCH, err), false
	}
	return call.Reply{}, true
}

func mismatch(c *call.Call, m wire.Message) error {
	type mirrored struct{ header, body string }
	pairs := []mirrored{{mcp.HeaderProtocolVersion, m.Revision()}, {mcp.HeaderMethod, m.Method}}
	if name, named := exchange.RoutingName(m); named {
		pairs = append(pairs, mirrored{mcp.HeaderName, name})
	}
	for _, pair := range pairs {
		if given, _ := mcp.DecodeHeaderValue(c.Header.Get(pair.header)); given != pair.body {
			return fmt.Errorf("header %s is %q, but the body says %q", pair.header, c.Header.Get(pair.header), pair.body)
		}
	}
	tool := toolWithHeaders(c.Tool.InputSchema)
	if tool == nil {
		return nil
	}
	return mcp.ValidateParamHeadersLookup(func(name string) (string, bool) {
		return c.Header.Get(name), len(c.Header.Values(name)) > 0
	}, tool, m.Params)
}

// statusOf returns the HTTP status that goes with a stdio server's reply.
func statusOf(reply []byte, stateless bool) int {
	switch code := wire.Parse(reply).ErrorCode(); {
	case code == mcp.UNSUPPORTED_PROTOCOL_VERSION:
		return http.StatusBadRequest
	case !stateless:
	case code == wire.MethodNotFound:
		return http.StatusNotFound
	case code == wire.InvalidParams, code == mcp.MISSING_REQUIRED_CLIENT_CAPABILITY:
		return http.StatusBadRequest
	}
	return http.StatusOK
}
