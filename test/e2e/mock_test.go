package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

// mockConfig returns a config whose server is a mock of the demo's.
func mockConfig(t *testing.T) string {
	t.Helper()
	config := testkit.Config(t, "servers: {travel: {mock: travel.json}}")
	offer := testkit.Run(t, testkit.Command(t, "inspect", "--json", "--", testkit.Toolfault(t), "demo", "server", "travel"))
	if err := os.WriteFile(filepath.Join(filepath.Dir(config), "travel.json"), []byte(offer.Stdout), 0o600); err != nil {
		t.Fatal(err)
	}
	return config
}

func TestAMockServesTheOfficialGoClient(t *testing.T) {
	config := mockConfig(t)
	contains(t, "validate", testkit.Run(t, testkit.Command(t, "validate", config, "--test-connection")).Stdout, "travel: connected, 4 tools")
	testkit.AllRoutes().To(fake.Stdio).Run(t, func(t *testing.T, route testkit.Route) {
		runDir := t.TempDir()
		session := sdkSession(t, route, "--run-dir", runDir, "--config", config, "--server", "travel")
		book := func(key string) string {
			got, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "book_flight", Arguments: map[string]string{"flight": "IB3100", "idempotency_key": key}})
			if err != nil || got.IsError {
				t.Fatalf("booking gave %v, %v", got, err)
			}
			return fmt.Sprint(got.Content[0])
		}
		first := book("a")
		equal(t, "a repeat under the same key", book("a"), first)
		equal(t, "another key gives the same booking", book("b") == first, false)
		equal(t, "the marks", logged(t, runDir, "mocked").Raw, "[true,true,true]")
	})
}
