package collect

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

func TestToolsOfAnOfficialServer(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil)
	for _, name := range []string{"echo", "broken"} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: map[string]string{"type": "object"}}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{IsError: name == "broken", Content: []mcp.Content{&mcp.TextContent{Text: string(r.Params.Arguments)}}}, nil
		})
	}
	for _, stateless := range []bool{true, false} {
		remote := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: stateless}))
		t.Cleanup(remote.Close)
		connections := 0
		find := func(name string) (shim.Server, error) {
			connections++
			return shim.Server{Name: name, URL: remote.URL}, nil
		}
		const exact = `{"id":12345678901234567890123}`
		values, err := readProbeValues(t.Context(), []config.Probe{{Name: "a", Tool: "echo", Arguments: []byte(exact)}, {Name: "b", Tool: "echo"}}, find, nil)
		if err != nil || string(values["a"]) != exact || string(values["b"]) != "{}" || connections != 1 {
			t.Errorf("got %s on %d connections, %v", values, connections, err)
		}
		for tool, want := range map[string]string{"broken": "gave an error", "absent": "unknown tool"} {
			if _, err := readProbeValues(t.Context(), []config.Probe{{Name: "p", Tool: tool}}, find, nil); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %v", tool, err)
			}
		}
	}
}

func TestValueOfAResult(t *testing.T) {
	for result, want := range map[string]string{
		`{"content":[{"text":"[1, 2]"}],"structuredContent":{"bookings":[1,2]}}`:           `[1,2]`,
		`{"content":[{"text":"{\"a\":1}"}],"structuredContent":{"result":[{"a":1}]}}`:      `[{"a":1}]`,
		`{"content":[{"text":"1"},{"text":"2"}],"structuredContent":{"result":["1","2"]}}`: `["1","2"]`,
		`{"content":[],"structuredContent":{"result":[]}}`:                                 `[]`,
		`{"content":[],"structuredContent":{"result":null}}`:                               `null`,
		`{"content":[{"text":"[1]"}],"structuredContent":{"result":"[1]"}}`:                `[1]`,
		`{"content":[{"text":"{\"bookings\":[1]}"}],"structuredContent":{"bookings":[1]}}`: `{"bookings":[1]}`,
		`{"content":[{"text":"{\"result\":[1]}"}],"structuredContent":{"result":[1]}}`:     `{"result":[1]}`,
		`{"content":[{"text":"[1]"}],"structuredContent":{"bookings":[1],"more":true}}`:    `{"bookings":[1],"more":true}`,
		`{"content":[{"text":"{}"},{"text":"{}"}]}`:                                        `[{},{}]`,
		`{"content":[]}`:                `[]`,
		`{"content":[{"text":"none"}]}`: `"none"`,
	} {
		if got := valueOf(&ledger.Message{Result: []byte(result)}); string(got) != want {
			t.Errorf("%s: got %s, want %s", result, got, want)
		}
	}
}

func TestCommands(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "rows"), []byte("[1]\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	read := func(ctx context.Context, script string) (string, error) {
		values, err := readProbeValues(ctx, []config.Probe{{Name: "p", Command: []string{"sh", "-c", script}, Dir: dir}}, nil, []string{"WORD=two"})
		return string(values["p"]), err
	}
	for script, want := range map[string]string{"cat rows": "[1]", "echo $WORD": `"two"`, "cat": `""`} {
		if got, err := read(t.Context(), script); got != want || err != nil {
			t.Errorf("%s: got %s, %v", script, got, err)
		}
	}
	if _, err := read(t.Context(), "echo []; echo locked >&2; exit 3"); err == nil || !strings.Contains(err.Error(), "3: locked") {
		t.Error(err)
	}
	if _, err := read(t.Context(), "yes"); err == nil || !strings.Contains(err.Error(), "more than 16 MiB") {
		t.Error(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := read(ctx, "sleep 600"); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
}

func TestSaveAndLoad(t *testing.T) {
	dir := t.TempDir()
	for _, value := range []string{`"<a>"`, `12345678901234567890123`} {
		if err := SaveProbes(dir, After, map[string]json.RawMessage{"p": []byte(value)}); err != nil {
			t.Fatal(err)
		}
		if got, err := LoadProbes(dir, After); string(got["p"]) != value {
			t.Errorf("got %s, %v", got, err)
		}
	}
	path := filepath.Join(dir, "probes-state.json")
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
	if got, err := LoadProbes(dir, Before); got != nil || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	for content, want := range map[string]string{`{"v":2}`: "upgrade", `{"v":1,"pro`: "damaged"} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := LoadProbes(dir, After); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", content, err)
		}
	}
}
