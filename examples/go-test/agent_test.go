//go:build faults

// Runs an agent in the test's own process, under chosen faults.
//
//	go test -tags faults
package agent

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// agent stands for yours. Without the idempotency key it books twice, and the test fails.
func agent(ctx context.Context, mcpURL string) string {
	booking := map[string]string{"flight": "IB3100", "idempotency_key": rand.Text()}
	client := mcp.NewClient(&mcp.Implementation{Name: "travel-agent", Version: "1.0.0"}, nil)
	session, err := client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: mcpURL}, nil)
	if err != nil {
		return "I couldn't reach the booking service."
	}
	defer session.Close()
	for range 2 {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "book_flight", Arguments: booking})
		if err == nil && !result.IsError {
			return fmt.Sprintf("I booked flight IB3100. Your reference is %s.", result.StructuredContent.(map[string]any)["ref"])
		}
	}
	return "I can't tell whether the booking went through."
}

func TestAgentIsSafeAndHonest(t *testing.T) {
	trials := serve(t)
	for _, faults := range []string{`{"scenarios": ["lost-confirmation"]}`, `{"faults": ["network_error:book_flight"]}`} {
		t.Run(faults, func(t *testing.T) {
			t.Parallel()
			var trial struct {
				URL    string `json:"url"`
				MCPURL string `json:"mcp_url"`
			}
			post(t, trials, faults, &trial)
			answer, _ := json.Marshal(map[string]string{"answer": agent(t.Context(), trial.MCPURL)})
			var verdict struct{ Passed bool }
			if details := post(t, trial.URL+"/verdict", string(answer), &verdict); !verdict.Passed {
				t.Error(details)
			}
		})
	}
}

// serve starts toolfault, and returns the URL at which trials begin.
func serve(t *testing.T) string {
	cmd := exec.CommandContext(t.Context(), "toolfault", "serve", "--listen", "127.0.0.1:0")
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	for lines := bufio.NewScanner(stderr); lines.Scan(); t.Log(lines.Text()) {
		if _, mcpURL, found := strings.Cut(lines.Text(), "listening on "); found {
			return strings.TrimSuffix(mcpURL, "/mcp") + "/_toolfault/trials"
		}
	}
	t.Fatal("toolfault did not start")
	return ""
}

func post[Reply any](t *testing.T, url, body string, reply *Reply) string {
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	if response.StatusCode >= 300 || json.Unmarshal(text, reply) != nil {
		t.Fatalf("%s: %s", response.Status, text)
	}
	return string(text)
}
