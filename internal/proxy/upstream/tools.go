package upstream

import (
	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// ListAllTools learns every page of a server's tools, and reports whether it got them all.
func ListAllTools(catalog *discover.Catalog, list func(params []byte) call.Reply) bool {
	const maxPages = 100
	var cursor []byte
	for range maxPages {
		reply := list(rawjson.WithField(nil, "cursor", cursor))
		if reply.Effect != call.Committed {
			return false
		}
		result := wire.Parse(reply.Body).Result
		catalog.Learn(result)
		next := rawjson.Field(result, "nextCursor")
		if rawjson.Text(next) == "" || string(next) == string(cursor) {
			return true
		}
		cursor = next
	}
	return false
}
