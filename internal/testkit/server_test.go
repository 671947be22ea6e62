package testkit_test

import (
	"os/exec"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// Other tests take the fake server's word, so it has to be real MCP.
func TestTheOfficialClientCanUseTheFakeServer(t *testing.T) {
	testkit.AllRoutes().From(fake.Stdio).Run(t, func(t *testing.T, route testkit.Route) {
		server := testkit.NewServer(t, route.Upstream)
		var transport mcp.Transport
		switch route.Upstream {
		case fake.Stdio:
			cmd := exec.Command(server.Command[0], server.Command[1:]...)
			cmd.Env = testkit.Env(t)
			transport = &mcp.CommandTransport{Command: cmd}
		case fake.HTTP:
			transport = &mcp.StreamableClientTransport{Endpoint: server.URL}
		case fake.SSE:
			transport = &mcp.SSEClientTransport{Endpoint: server.URL}
		}
		client := mcp.NewClient(&mcp.Implementation{Name: "agent", Version: "1"}, nil)
		session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: string(route.Era)})
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = session.Close() }()
		if got := session.InitializeResult().ProtocolVersion; got != string(route.Era) {
			t.Errorf("the revision is %s", got)
		}
		for _, tool := range []string{fake.Read, fake.Write} {
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: map[string]string{"by": tool}})
			if err != nil || result.IsError {
				t.Fatalf("%s gave %v, %v", tool, result, err)
			}
		}
		if got := server.Writes(); !slices.Equal(got, []string{`{"by":"add_item"}`}) {
			t.Errorf("the journal holds %q", got)
		}
	})
}
