package discover_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/discover"
)

// cannedServer answers each method with a fixed result. For a real server, shim.Dial gives the Conn.
type cannedServer map[string]string

func (cannedServer) Close() error { return nil }

func (s cannedServer) RoundTrip(_ context.Context, c *call.Call) call.Reply {
	var request struct {
		ID     json.RawMessage
		Method string
	}
	err := json.Unmarshal(c.Body, &request)
	return call.Reply{Body: fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":%s}`, request.ID, s[request.Method]), Err: err}
}

func Example() {
	server := cannedServer{
		"server/discover": `{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`,
		"tools/list":      `{"tools":[{"name":"search_flights"},{"name":"book_flight"},{"name":"quote","annotations":{"readOnlyHint":true}}]}`,
	}
	offer, err := discover.Inspect(context.Background(), func(context.Context) (discover.Conn, error) { return server, nil })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(offer.Tools), "tools, revision", offer.ProtocolVersion)

	list, err := json.Marshal(offer) // it has the form of a tools/list result
	if err != nil {
		log.Fatal(err)
	}
	catalog := discover.NewCatalog(nil)
	catalog.Learn(list)
	for _, name := range []string{"search_flights", "book_flight", "quote"} {
		tool, _ := catalog.Tool(name)
		fmt.Printf("%s writes: %t, by %s\n", name, tool.Write, catalog.Basis(name))
	}
	// Output:
	// 3 tools, revision 2026-07-28
	// search_flights writes: false, by name
	// book_flight writes: true, by default
	// quote writes: false, by annotation
}
