package wire

// FirstStateless is the first MCP revision with no handshake and no sessions.
const FirstStateless = "2026-07-28"

// Keys of a message's _meta in the stateless revisions.
const (
	MetaRevision     = "io.modelcontextprotocol/protocolVersion"
	MetaLogLevel     = "io.modelcontextprotocol/logLevel"
	MetaSubscription = "io.modelcontextprotocol/subscriptionId"
)

// IsStateless reports whether a revision is FirstStateless or later. Revisions
// are dates, so they sort as text.
func IsStateless(revision string) bool { return revision >= FirstStateless }

// Revision returns the revision that a stateless request names, or "".
func (m Message) Revision() string { return Text(Field(m.Params, "_meta", MetaRevision)) }
