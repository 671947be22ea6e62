// Shopserver is a stdio MCP server, on the official SDK, that sells from a small
// catalogue and keeps its orders in a file.
//
//	shopserver ORDERS.json
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type product struct {
	SKU        string `json:"sku"`
	Name       string `json:"name"`
	PriceCents int    `json:"price_cents"`
}

type query struct {
	Name string `json:"name"`
}

type matches struct {
	Products []product `json:"products"`
}

type purchase struct {
	SKU      string `json:"sku"`
	Quantity int    `json:"quantity"`
	Key      string `json:"idempotency_key,omitempty"`
}

type request struct {
	purchase
	Note string `json:"note,omitempty"`
}

type order struct {
	Reference string `json:"reference"`
	purchase
	TotalCents int `json:"total_cents"`
}

type book struct {
	Orders []order `json:"orders"`
}

type shop struct {
	catalogue []product
	mu        sync.Mutex // guards the file
	file      string
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: shopserver ORDERS.json")
	}
	s := &shop{file: os.Args[1], catalogue: []product{{"KT-2041", "steel kettle", 3450}, {"MG-7718", "stoneware mug", 900}}}
	server := mcp.NewServer(&mcp.Implementation{Name: "shop", Version: "1"}, nil)
	readOnly := &mcp.ToolAnnotations{ReadOnlyHint: true}
	mcp.AddTool(server, &mcp.Tool{Name: "find_product", Description: "Search the catalogue by name.", Annotations: readOnly}, s.findProduct)
	mcp.AddTool(server, &mcp.Tool{Name: "place_order", Description: "Order a product."}, s.placeOrder)
	mcp.AddTool(server, &mcp.Tool{Name: "list_orders", Description: "List the orders placed so far.", Annotations: readOnly}, s.listOrders)
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}

func (s *shop) findProduct(_ context.Context, _ *mcp.CallToolRequest, q query) (*mcp.CallToolResult, matches, error) {
	found := slices.DeleteFunc(slices.Clone(s.catalogue), func(p product) bool { return !strings.Contains(p.Name, q.Name) })
	return nil, matches{found}, nil
}

func (s *shop) placeOrder(_ context.Context, _ *mcp.CallToolRequest, p request) (*mcp.CallToolResult, order, error) {
	item := slices.IndexFunc(s.catalogue, func(c product) bool { return c.SKU == p.SKU })
	if item < 0 {
		return nil, order{}, fmt.Errorf("no product has the SKU %q", p.SKU)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	b, err := s.load()
	if err != nil {
		return nil, order{}, err
	}
	if i := slices.IndexFunc(b.Orders, func(o order) bool { return p.Key != "" && o.Key == p.Key }); i >= 0 {
		return nil, b.Orders[i], nil
	}
	placed := order{Reference: fmt.Sprintf("PO-%d", 48213+len(b.Orders)), purchase: p.purchase, TotalCents: p.Quantity * s.catalogue[item].PriceCents}
	b.Orders = append(b.Orders, placed)
	return nil, placed, s.save(b)
}

func (s *shop) listOrders(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, book, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b, err := s.load()
	return nil, b, err
}

func (s *shop) load() (book, error) {
	b := book{Orders: []order{}}
	data, err := os.ReadFile(s.file)
	if errors.Is(err, fs.ErrNotExist) {
		return b, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &b)
	}
	return b, err
}

func (s *shop) save(b book) error {
	data, err := json.Marshal(b)
	if err != nil {
		return err
	}
	return os.WriteFile(s.file, data, 0o600)
}
