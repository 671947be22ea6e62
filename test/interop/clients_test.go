package interop

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/testkit"
)

// A client is a driver in peers/ around an official SDK. It reads a plan from
// stdin, lists the tools, makes the calls one by one with the SDK's validation
// of results on, and prints a report.
type client string

const (
	sdk1         client = "sdk1.ts"
	client2      client = "client2.ts"
	pythonClient client = "python_client.py"
)

func eachClient(t *testing.T, test func(*testing.T, client)) {
	t.Helper()
	for _, c := range []client{sdk1, client2, pythonClient} {
		t.Run(string(c), func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}

type plan struct {
	Server    server    `json:"server"`
	Calls     []request `json:"calls"`
	TimeoutMS int64     `json:"timeout_ms"`
}

// A server is a command to launch or a URL. The SDKs give a command only Env
// and a few variables such as HOME and PATH.
type server struct {
	Command []string          `json:"command,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
}

type object = map[string]any

type request struct {
	Method string `json:"method"`
	Params params `json:"params"`
}

type params struct {
	Name      string `json:"name,omitempty"`
	URI       string `json:"uri,omitempty"`
	Arguments object `json:"arguments,omitzero"`
}

func toolCall(name string, arguments object) request {
	return request{"tools/call", params{Name: name, Arguments: arguments}}
}

type report struct {
	Tools    []json.RawMessage `json:"tools"`
	Outcomes []outcome         `json:"outcomes"`
}

// An outcome is what the SDK returned or threw.
type outcome struct {
	Result json.RawMessage `json:"result,omitempty"`
	Error  *struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	} `json:"error,omitempty"`
}

func (o outcome) failed() bool {
	return o.Error != nil || gjson.GetBytes(o.Result, "isError").Bool()
}

func (o outcome) String() string {
	text, _ := json.Marshal(o)
	return string(text)
}

func (c client) run(t *testing.T, s server, calls []request) report {
	t.Helper()
	interpreter := node
	if c == pythonClient {
		interpreter = python
	}
	cmd := batch(t, []string{interpreter(t), local(t, "peers/"+string(c))})
	env := map[string]string{nodeCache: os.Getenv(nodeCache)}
	maps.Copy(env, s.Env)
	s.Env = env
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(marshal(t, plan{s, calls, testkit.Patience.Milliseconds()})), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%.4000s", c, err, &stderr)
	}
	var r report
	if err := json.Unmarshal(out, &r); err != nil || len(r.Outcomes) != len(calls) {
		t.Fatalf("%s reported %d of %d calls (%v): %.1000s", c, len(r.Outcomes), len(calls), err, out)
	}
	return r
}

// upstream returns the arguments that name s to toolfault.
func (s server) upstream() []string {
	if s.URL != "" {
		return []string{"--url", s.URL}
	}
	return append([]string{"--"}, s.Command...)
}

// A front puts toolfault, with these flags, before a server.
type front func(t *testing.T, s server, flags ...string) server

func wrap(t *testing.T, s server, flags ...string) server {
	t.Helper()
	return server{Command: slices.Concat([]string{testkit.Toolfault(t), "wrap"}, flags, s.upstream()), Env: s.Env}
}

func serve(t *testing.T, s server, flags ...string) server {
	t.Helper()
	cmd := testkit.Command(t, slices.Concat([]string{"serve", "--listen", "127.0.0.1:0"}, flags, s.upstream())...)
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return server{URL: testkit.StartShim(t, cmd).URL + "/mcp"}
}

func eachFront(t *testing.T, test func(*testing.T, front)) {
	t.Helper()
	t.Run("wrap", func(t *testing.T) { test(t, wrap) })
	t.Run("serve", func(t *testing.T) { test(t, serve) })
}

func marshal(t *testing.T, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// sameJSON ignores the order of keys, which the SDKs don't keep.
func sameJSON(a, b []byte) bool {
	return reflect.DeepEqual(gjson.ParseBytes(a).Value(), gjson.ParseBytes(b).Value())
}
