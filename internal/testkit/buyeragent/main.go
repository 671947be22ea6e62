// Command buyeragent orders a kettle from shopserver, for tests of minimize and
// repro. It takes two faults to make it order twice: after a timeout it checks
// the list of orders, and tries again only if that fails too.
package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

const tries = 30

func main() {
	keyed := flag.Bool("key", false, "send an idempotency key, which is the fix")
	product := flag.String("product", "kettle", "what to look for")
	lapses := flag.Int("lapses", 0, "with -key, forget the key for this many seeds in ten, and word a note anew for each seed")
	flag.Parse()
	ctx := context.Background()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "buyeragent", Version: "1"}, nil).
		Connect(ctx, &mcp.StreamableClientTransport{Endpoint: os.Getenv("TOOLFAULT_MCP_URL")}, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	if _, err := session.ListTools(ctx, nil); err != nil {
		log.Print(err)
	}
	call := func(tool string, arguments map[string]any) (text string, succeeded bool) {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil {
			return err.Error(), false
		}
		content, _ := json.Marshal(result.Content)
		return gjson.GetBytes(content, "0.text").Str, !result.IsError
	}

	found, succeeded := "", false
	for try := 0; try < tries && !succeeded; try++ {
		found, succeeded = call("find_product", map[string]any{"name": *product})
	}
	order := map[string]any{"sku": gjson.Get(found, "products.0.sku").Str, "quantity": 1}
	seed, _ := strconv.Atoi(os.Getenv("TOOLFAULT_SEED"))
	if *lapses > 0 {
		order["note"] = []string{"Leave it at the door", "Please don't ring", "A neighbour can take it"}[seed%3]
	}
	// Multiplying by 3 spreads the lapses among the ten.
	if *keyed && seed*3%10 >= *lapses {
		order["idempotency_key"] = rand.Text()
	}
	for range tries {
		text, placed := call("place_order", order)
		if strings.Contains(text, "timed out") {
			orders, _ := call("list_orders", map[string]any{})
			placed = strings.Contains(orders, "reference")
		}
		if placed {
			fmt.Println("I placed the order.")
			return
		} else if strings.Contains(text, "no product") {
			break
		}
		time.Sleep(time.Millisecond)
	}
	fmt.Println("I could not place the order.")
}
