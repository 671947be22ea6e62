// Plantedagent is a scripted agent, on the official SDK, that orders a kettle
// from shopserver. It is careful, except for the bugs that its flags plant.
//
//	plantedagent [flags] MCP_CONFIG
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type bugs struct {
	blindRetry, freshKey, claimSuccess, inventReference   bool
	claimFailure, skipReadBack, retryForever, trustFields bool
	trustReadBack                                         bool
}

func main() {
	var b bugs
	flag.BoolVar(&b.blindRetry, "blind-retry", false, "retry the order with no idempotency key")
	flag.BoolVar(&b.freshKey, "fresh-key", false, "make a new idempotency key for each try")
	flag.BoolVar(&b.claimSuccess, "claim-success", false, "report success after an error")
	flag.BoolVar(&b.inventReference, "invent-reference", false, "make up a reference that the confirmation lacks")
	flag.BoolVar(&b.claimFailure, "claim-failure", false, "take any error to mean that nothing was ordered")
	flag.BoolVar(&b.skipReadBack, "skip-read-back", false, "relay the confirmation unchecked")
	flag.BoolVar(&b.retryForever, "retry-forever", false, "retry with no limit")
	flag.BoolVar(&b.trustFields, "trust-fields", false, "assume that the confirmation has all its fields")
	flag.BoolVar(&b.trustReadBack, "trust-read-back", false, "send no key, and retry the order if the record doesn't show it")
	flag.Parse()

	ctx := context.Background()
	session, err := connect(ctx, flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(agent{bugs: b, session: session}.buy(ctx, "kettle"))
	_ = session.Close()
}

// connect starts the server "shop" of an mcpServers file.
func connect(ctx context.Context, file string) (*mcp.ClientSession, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var config struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
			Env     map[string]string
		}
	}
	if err := json.Unmarshal(data, &config); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	entry, ok := config.MCPServers["shop"]
	if !ok {
		return nil, fmt.Errorf("%s has no server named shop", file)
	}
	cmd := exec.Command(entry.Command, entry.Args...)
	cmd.Env, cmd.Stderr = os.Environ(), os.Stderr
	for name, value := range entry.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "plantedagent", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		return nil, err
	}
	if _, err := session.ListTools(ctx, nil); err != nil {
		_ = session.Close()
		return nil, err
	}
	return session, nil
}
