// Package e2e tests the real toolfault binary from outside, as its users meet it.
package e2e

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/sjson"

	"github.com/toolfault/toolfault/internal/testkit"
)

func TestMain(m *testing.M) {
	// These tests mostly wait on other processes, so more can run than there are cores.
	_ = flag.Set("test.parallel", "8")
	testkit.Main(m)
}

// held is a tool that the fake server leaves for the test to answer.
const held = "place_order"

const (
	// forever is a delay that outlasts any test.
	forever = "{kind: latency, min_ms: 600000, max_ms: 600000}"
	// shortenRef turns longRef into shortRef.
	shortenRef = "{kind: truncate_fields, max_length: 3, paths: [ref]}"
	longRef    = `{"ref":"QX7P2M"}`
	shortRef   = `{"ref":"QX7"}`
)

const listChanged = `{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`

func result(id, raw string) string { return `{"jsonrpc":"2.0","id":` + id + `,"result":` + raw + `}` }

func progress(token string) string {
	return `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":` + token + `,"progress":1}}`
}

func withRaw(t *testing.T, message, path, raw string) string {
	t.Helper()
	changed, err := sjson.SetRaw(message, path, raw)
	if err != nil {
		t.Fatal(err)
	}
	return changed
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %.600q\nwant %.600q", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func contains(t *testing.T, what, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%s lacks %q: %.600s", what, part, got)
		}
	}
}

// returned checks that a reply is a tool's success with this structured content.
func returned(t *testing.T, reply testkit.Received, object string) {
	t.Helper()
	if reply.Get("result.structuredContent") != object || reply.Get("result.isError") == "true" {
		t.Errorf("got %v, want a result of %.300s", reply, object)
	}
}

// internalError checks that a reply is error -32603 and says something.
func internalError(t *testing.T, reply testkit.Received, parts ...string) {
	t.Helper()
	if reply.Get("error.code") != "-32603" || reply.Text("error.message") == "" {
		t.Fatalf("got %v, want error -32603", reply)
	}
	contains(t, "the error", reply.Text("error.message"), parts...)
}
