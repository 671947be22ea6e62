package shim

import (
	"net/http"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

func (r *relay) describe(x *exchange, m wire.Message) *call.Call {
	c := newCall(x, m)
	c.Server = r.server
	if c.Method == call.ToolsCall {
		c.Tool = r.lists.tool(c.Tool.Name, func() { r.listForFaults(x, c) })
	}
	return c
}

// newCall describes a message as far as the message itself allows.
func newCall(x *exchange, m wire.Message) *call.Call {
	c := &call.Call{
		Target:    call.MCPTool,
		Method:    m.Method,
		Tool:      call.Tool{DeclaredRead: m.Method != call.ToolsCall},
		Body:      x.body,
		Arguments: rawjson.Field(m.Params, "arguments"),
		Stateless: wire.IsStateless(m.Revision()) || wire.IsStateless(x.header.Get(mcp.HeaderProtocolVersion)),
		Header:    x.header,
		Agent:     x,
		Journal:   call.Unattended{},
	}
	if m.IsRequest() {
		c.ID = m.ID
	}
	if call.IsCall(m.Method) {
		c.Tool.Name, _ = routingName(m)
	}
	return c
}

func sessionOf(header http.Header) string { return header.Get(mcp.HeaderSessionID) }
