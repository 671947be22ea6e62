package faults_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/faults"
)

// The first booking lands, and its reply is lost. The retry books again.
func Example() {
	lost, err := faults.NewFault("timeout_after_commit")
	if err != nil {
		log.Fatal(err)
	}
	if err := lost.Set("message", json.RawMessage(`"No reply in time"`)); err != nil {
		log.Fatal(err)
	}
	engine, err := faults.New([]faults.Scenario{{
		Name:     "lost-confirmation",
		Match:    faults.Match{ToolName: "book_flight"},
		Schedule: faults.Schedule{Mode: faults.OnCalls, Calls: []int{1}},
		Faults:   []faults.Fault{lost},
	}}, faults.Options{Seed: 7})
	if err != nil {
		log.Fatal(err)
	}

	server := call.StageFunc(func(_ context.Context, c *call.Call) call.Reply {
		body := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":{"content":[{"type":"text","text":"Booked"}]}}`, c.ID)
		return call.Reply{Body: body, Effect: call.Committed}
	})
	chain := engine.Stage(server)
	for _, id := range []string{"1", "2"} {
		reply := chain.RoundTrip(context.Background(), &call.Call{
			Method: call.ToolsCall, Tool: call.Tool{Name: "book_flight", Write: true}, ID: []byte(id),
			Agent: call.Unattended{}, Journal: call.Unattended{},
		})
		fmt.Printf("%s %s\n", reply.Effect, reply.Body)
	}
	// Output:
	// committed {"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"No reply in time"}],"isError":true}}
	// committed {"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"Booked"}]}}
}
