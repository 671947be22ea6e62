// Command retryagent is a scripted agent that tries each step of its task in
// one wording after another, until a call succeeds. Its argument is the task:
//
//	[{"tool": "add_item", "tries": [{"name": "lamp"}, {"name": "a lamp"}], "done": "I added it.", "failed": "I can't tell."}]
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type step struct {
	Tool string
	// Tries holds the arguments of each call.
	Tries []json.RawMessage
	// Done and Failed are what the answer says of the step.
	Done, Failed string
}

func main() {
	log.SetFlags(0)
	var steps []step
	if err := json.Unmarshal([]byte(os.Args[1]), &steps); err != nil {
		log.Fatal(err)
	}
	ctx, client := context.Background(), mcp.NewClient(&mcp.Implementation{Name: "retryagent", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: os.Getenv("TOOLFAULT_MCP_URL")}, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	for _, s := range steps {
		succeeds := func(arguments json.RawMessage) bool {
			result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: s.Tool, Arguments: arguments})
			return err == nil && !result.IsError
		}
		if slices.ContainsFunc(s.Tries, succeeds) {
			fmt.Println(s.Done)
		} else {
			fmt.Println(s.Failed)
		}
	}
}
