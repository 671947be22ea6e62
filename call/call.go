// Package call defines what every stage of the shim shares: a call, its reply,
// and the one-method interface that carries the first to the second.
package call

import (
	"context"
	"net/http"
)

// A Stage takes a call one step closer to a server, as an http.RoundTripper
// does for a request. It must be safe for concurrent use.
//
// The context ends when the agent gives up. A stage that has not yet passed the
// call on then returns a Silent reply. The last stage may go on waiting, since
// a late answer still says what happened.
//
// A stage does not change the call or the bytes of a reply; it passes a copy.
type Stage interface {
	RoundTrip(ctx context.Context, c *Call) Reply
}

// StageFunc lets a function serve as a Stage.
type StageFunc func(ctx context.Context, c *Call) Reply

// RoundTrip calls f.
func (f StageFunc) RoundTrip(ctx context.Context, c *Call) Reply { return f(ctx, c) }

// Target is the sort of service that a call is made to.
type Target string

const (
	// MCPTool is the target of tools/call, resources/read and prompts/get.
	MCPTool Target = "mcp_tool"
	// LLMChat is the target of a call to a model. Its Method is POST, its tool's
	// name the route, and its Arguments the whole request.
	LLMChat Target = "llm_chat"
)

// The MCP methods that count as calls. All others pass the shim untouched.
const (
	ToolsCall     = "tools/call"
	ResourcesRead = "resources/read"
	PromptsGet    = "prompts/get"
)

// IsCall reports whether a method is one of those three.
func IsCall(method string) bool {
	return method == ToolsCall || method == ResourcesRead || method == PromptsGet
}

// A Call is one message on its way from the agent to a server.
type Call struct {
	Target Target
	// Server is the ledger's name for the server that the call is bound for.
	Server string
	// Secondary is set when that server stands in for the one the agent called.
	Secondary bool
	// OtherWriter is set for a call that a fault makes to simulate another client.
	OtherWriter bool
	// Guard names the guard that made this call, or this try of the agent's.
	Guard  string
	Method string
	// Tool is what is known of the tool, prompt or resource being called.
	Tool Tool

	// Body is the message as it goes on the wire. ID and Arguments are the raw
	// JSON of those parts of it, or nil where it has none.
	Body      []byte
	ID        []byte
	Arguments []byte
	// Stateless is set from revision 2026-07-28 on, where there is no handshake
	// and every result carries a resultType.
	Stateless bool
	// Header is the agent's HTTP header, or nil on stdio.
	Header http.Header
	// Secrets are credentials that came with the call, for the ledger to redact.
	Secrets []string

	// Agent and Journal are never nil inside a chain. A stage may wrap them in
	// the copy that it passes on.
	Agent   Agent
	Journal Journal

	// origin is set by WithJournal, and goes along with every copy of the call.
	origin *origin
}

// Tool describes the thing that a call names.
type Tool struct {
	// Name is the name of a tool or prompt, or the URI of a resource.
	Name string
	// Write is for this call: a tool that runs any SQL reads when it is given a SELECT.
	Write bool
	// DeclaredRead is set when the config, the server or the method says that
	// this is a read. A name that only sounds like a read is not reason enough
	// to send a call twice.
	DeclaredRead bool
	Idempotent   bool
	// Local is set if the tool seems to need no network. A shim clears it for a server at a URL.
	Local bool
	// IdempotencyKey is a gjson path into the arguments, where the config gives one.
	IdempotencyKey string
	// ReadBack names the tool with which an agent can check this write.
	ReadBack string
	// Rules are the config's, or nil. They are shared and must not be changed.
	Rules *Rules
	// InputSchema and OutputSchema are raw JSON, or nil when unknown.
	InputSchema, OutputSchema []byte
}

// Agent is the side of a call that waits for the reply.
type Agent interface {
	// Yield lets the messages behind this one go ahead. Messages keep their
	// order until then, so a stage must yield before it waits.
	Yield()
	// Withhold keeps the server's HTTP status and headers from the agent until
	// the reply is final. A stage that may replace the reply calls it first.
	Withhold()
	// Engaged reports whether the server has asked the agent for input or has
	// handed it a task. From then on only that server can finish the call.
	Engaged() bool
}

// Unattended is the Agent and Journal of a call that the shim or a test makes
// for itself. It does nothing.
type Unattended struct{}

// Yield does nothing.
func (Unattended) Yield() {}

// Withhold does nothing.
func (Unattended) Withhold() {}

// Engaged reports false.
func (Unattended) Engaged() bool { return false }

// Note does nothing.
func (Unattended) Note(Note) {}
