package exchange

import (
	"net/http"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// The methods, other than calls, that the shim takes notice of.
const (
	MethodInitialize  = "initialize"
	MethodInitialized = "notifications/initialized"
	MethodDiscover    = "server/discover"
	MethodListen      = "subscriptions/listen"
	MethodToolsList   = "tools/list"
	MethodCancelled   = "notifications/cancelled"
	MethodProgress    = "notifications/progress"
)

// Call describes the exchange's message, of which m is the parsed form.
func (x *Exchange) Call(m wire.Message) *call.Call { return NewCall(x, x.Body, x.Header, m) }

// NewCall describes a message from its body and header alone. It knows nothing
// of the server or of its tools.
func NewCall(agent call.Agent, body []byte, header http.Header, m wire.Message) *call.Call {
	c := &call.Call{
		Target:    call.MCPTool,
		Method:    m.Method,
		Tool:      call.Tool{DeclaredRead: m.Method != call.ToolsCall},
		Body:      body,
		Arguments: rawjson.Field(m.Params, "arguments"),
		Stateless: wire.IsStateless(m.Revision()) || wire.IsStateless(header.Get(mcp.HeaderProtocolVersion)),
		Header:    header,
		Agent:     agent,
		Journal:   call.Unattended{},
	}
	if m.IsRequest() {
		c.ID = m.ID
	}
	if call.IsCall(m.Method) {
		c.Tool.Name, _ = RoutingName(m)
	}
	return c
}

// SessionOf returns the session id in a header, or "".
func SessionOf(header http.Header) string { return header.Get(mcp.HeaderSessionID) }

// RoutingName returns what belongs in Mcp-Name, if the method has one.
func RoutingName(m wire.Message) (string, bool) {
	switch m.Method {
	case call.ToolsCall, call.PromptsGet:
		return rawjson.Text(rawjson.Field(m.Params, "name")), true
	case call.ResourcesRead:
		return rawjson.Text(rawjson.Field(m.Params, "uri")), true
	case "tasks/get", "tasks/update", "tasks/cancel":
		return rawjson.Text(rawjson.Field(m.Params, "taskId")), true
	}
	return "", false
}

// SameSlice reports whether a and b are one slice, not merely equal ones.
// Stages copy what they change, so this shows that none has changed a message.
func SameSlice(a, b []byte) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }
