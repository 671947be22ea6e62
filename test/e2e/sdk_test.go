package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

type order struct {
	Item string `json:"item"`
}

type receipt struct {
	Ref  string `json:"ref"`
	Item string `json:"item"`
}

// sdkServer has a tool that reports progress and asks the user before it acts.
func sdkServer(placed *atomic.Int32) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "shop", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: held}, func(ctx context.Context, r *mcp.CallToolRequest, in order) (*mcp.CallToolResult, receipt, error) {
		if r.Params.InputResponses["confirm"] == nil {
			question := &mcp.ElicitParams{Message: "Sure?", RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`)}
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"confirm": question}}, receipt{}, nil
		}
		placed.Add(1)
		err := r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1})
		return nil, receipt{Ref: "QX7P2M", Item: in.Item}, err
	})
	return server
}

// offer serves on the route's upstream transport, and returns toolfault's arguments for it.
func offer(t *testing.T, route testkit.Route, server *mcp.Server) []string {
	t.Helper()
	get := func(*http.Request) *mcp.Server { return server }
	switch route.Upstream {
	case fake.HTTP:
		handler := mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: route.Era == testkit.Stateless})
		return []string{"--url", testkit.Listen(t, handler.ServeHTTP).URL}
	case fake.SSE:
		return []string{"--url", testkit.Listen(t, mcp.NewSSEHandler(get, nil).ServeHTTP).URL}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			in := bufio.NewReader(conn)
			_, _ = in.ReadString('\n') // the fake.Hello
			go func() { _ = server.Run(t.Context(), &mcp.IOTransport{Reader: io.NopCloser(in), Writer: conn}) }()
		}
	}()
	return []string{"--", testkit.FakeServer(t), "-remote", listener.Addr().String()}
}

// sdkTransport starts the route's front for the official client.
func sdkTransport(t *testing.T, route testkit.Route, args []string) mcp.Transport {
	t.Helper()
	if route.Front == fake.Stdio {
		return &mcp.CommandTransport{Command: testkit.Command(t, append([]string{"wrap"}, args...)...)}
	}
	return &mcp.StreamableClientTransport{Endpoint: testkit.Serve(t, args...).URL + "/mcp"}
}

func TestTheOfficialGoClientAndServerWorkThroughTheShim(t *testing.T) {
	testkit.AllRoutes().Run(t, func(t *testing.T, route testkit.Route) {
		var placed, progressed atomic.Int32
		runDir := t.TempDir()
		args := append([]string{"--run-dir", runDir, "--config", testkit.Config(t, `scenarios:
  - {name: refused, match: {arguments: {item: refused}}, fault: {kind: network_error}}
  - {name: lost, match: {arguments: {item: lost}}, fault: {kind: timeout_after_commit}}
  - {name: short, match: {arguments: {item: short}}, fault: `+shortenRef+`}`)}, offer(t, route, sdkServer(&placed))...)
		client := mcp.NewClient(&mcp.Implementation{Name: "agent", Version: "1"}, &mcp.ClientOptions{
			ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				return &mcp.ElicitResult{Action: "accept", Content: map[string]any{}}, nil
			},
			ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { progressed.Add(1) },
		})
		ctx, cancel := context.WithTimeout(t.Context(), testkit.Patience)
		defer cancel()
		session, err := client.Connect(ctx, sdkTransport(t, route, args), &mcp.ClientSessionOptions{ProtocolVersion: string(route.Era)})
		if err != nil {
			t.Fatal(err)
		}
		defer func() { equal(t, "the error on closing", session.Close(), nil) }()
		equal(t, "the revision", session.InitializeResult().ProtocolVersion, string(route.Era))
		if list, err := session.ListTools(ctx, nil); err != nil || len(list.Tools) != 1 {
			t.Fatalf("listing tools gave %v, %v", list, err)
		}

		for _, c := range []struct{ item, ref string }{{"clean", "QX7P2M"}, {"refused", ""}, {"lost", ""}, {"short", "QX7"}} {
			params := &mcp.CallToolParams{Name: held, Arguments: order{c.item}}
			params.SetProgressToken(c.item)
			got, err := session.CallTool(ctx, params)
			if err != nil {
				t.Fatalf("%s: %v", c.item, err)
			}
			structure, _ := json.Marshal(got.StructuredContent)
			equal(t, c.item+": isError", got.IsError, c.ref == "")
			equal(t, c.item+": the reference", gjson.GetBytes(structure, "ref").String(), c.ref)
		}
		equal(t, "the orders placed", placed.Load(), 3)
		testkit.Eventually(t, "progress on each order", func() bool { return progressed.Load() == 3 })
		equal(t, "the effects", fmt.Sprint(testkit.Effects(testkit.Log(t, runDir))), "[committed not_run committed committed]")
	})
}
