package wire

import (
	"strings"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// The two revisions between which MCP lost its handshake and its sessions.
const (
	LastWithHandshake = "2025-11-25"
	FirstStateless    = "2026-07-28"
)

// Keys of a message's _meta in the stateless revisions.
const (
	MetaPrefix       = "io.modelcontextprotocol/"
	MetaRevision     = MetaPrefix + "protocolVersion"
	MetaLogLevel     = MetaPrefix + "logLevel"
	MetaServerInfo   = MetaPrefix + "serverInfo"
	MetaSubscription = MetaPrefix + "subscriptionId"
)

// IsStateless reports whether a revision is FirstStateless or later. Revisions
// are dates, so they sort as text.
func IsStateless(revision string) bool { return revision >= FirstStateless }

// Revision returns the revision that a stateless request names, or "".
func (m Message) Revision() string {
	return rawjson.Text(rawjson.Field(m.Params, "_meta", MetaRevision))
}

// StatelessMembers returns what the stateless revisions demand of a method's
// result, for one that is complete and not to be cached.
func StatelessMembers(method string) []rawjson.Member {
	members := []rawjson.Member{{Key: "resultType", Value: []byte(`"complete"`)}}
	if method == "resources/read" || method == "server/discover" || strings.HasSuffix(method, "/list") {
		members = append(members, rawjson.Member{Key: "ttlMs", Value: []byte("0")}, rawjson.Member{Key: "cacheScope", Value: []byte(`"private"`)})
	}
	return members
}

// StatelessResult returns a method's result with those of its StatelessMembers that it lacks.
func StatelessResult(method string, result []byte) []byte {
	for _, member := range StatelessMembers(method) {
		if rawjson.Field(result, member.Key) == nil {
			result = rawjson.WithField(result, member.Key, member.Value)
		}
	}
	return result
}
