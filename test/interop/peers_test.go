// Package interop tests the toolfault binary against the official MCP clients,
// servers and conformance suite. To install them, run in the repository's root:
//
//	export PATH="$(bash .ci/install):$PATH"
//
// Without them the tests skip, or fail if CI is set.
package interop

import (
	"context"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/toolfault/toolfault/internal/testkit"
)

func TestMain(m *testing.M) {
	// Some peers mostly wait, so more tests can run than there are cores.
	_ = flag.Set("test.parallel", "4")
	// Much of a peer's life goes on compiling its packages, so both interpreters keep what they compile.
	cache, _ := filepath.Abs("node_modules/.cache/node")
	_ = os.Setenv(nodeCache, cache)
	_ = os.Unsetenv("PYTHONDONTWRITEBYTECODE")
	testkit.Main(m)
}

const nodeCache = "NODE_COMPILE_CACHE"

// The interpreters are looked for once, as that means starting them. Each prints
// its real path, since a version manager's launcher needs the user's home.
var (
	findNode   = sync.OnceValues(exec.Command("node", "-p", `process.features.typescript ? process.execPath : ""`).Output)
	findPython = sync.OnceValues(exec.Command("python3", "-c",
		"import sys, importlib.metadata as m; assert m.version('mcp').startswith('1.'); print(sys.executable)").Output)
)

func missing(t *testing.T, what string) {
	t.Helper()
	reason := "needs " + what + `; in the repository's root, run: export PATH="$(bash .ci/install):$PATH"`
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// node returns the path of a Node that can run TypeScript, once it is known
// that the npm packages are there too.
func node(t *testing.T) string {
	t.Helper()
	if _, err := os.Stat(filepath.Join("node_modules", ".package-lock.json")); err != nil {
		missing(t, "the npm packages of test/interop")
	}
	out, err := findNode()
	path := strings.TrimSpace(string(out))
	if err != nil || path == "" {
		missing(t, "Node 22.18 or later")
	}
	return path
}

func python(t *testing.T) string {
	t.Helper()
	out, err := findPython()
	if err != nil {
		missing(t, "Python with version 1 of the mcp package")
	}
	return strings.TrimSpace(string(out))
}

// local returns the absolute path of a file under this folder.
func local(t *testing.T, path string) string {
	t.Helper()
	// Listing the file's folder makes `go test` rerun when it or a neighbour changes.
	if _, err := os.ReadDir(filepath.Dir(path)); err != nil {
		t.Fatal(err)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return absolute
}

// npmProgram returns the command for a package under @modelcontextprotocol.
func npmProgram(t *testing.T, name string, args ...string) []string {
	t.Helper()
	return append([]string{node(t), local(t, "node_modules/@modelcontextprotocol/"+name+"/dist/index.js")}, args...)
}

// batch prepares a peer that ends by itself.
func batch(t *testing.T, command []string) *exec.Cmd {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testkit.LongPatience)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env, cmd.Dir, cmd.WaitDelay = testkit.Env(t), t.TempDir(), 5*time.Second
	return cmd
}

// everythingOverHTTP starts server-everything on loopback, with the transport
// "streamableHttp" or "sse", and returns its URL without a path.
func everythingOverHTTP(t *testing.T, transport string) string {
	t.Helper()
	program := npmProgram(t, "server-everything", transport)
	cmd := exec.Command(program[0], append([]string{"--import", "./peers/loopback.ts"}, program[1:]...)...)
	cmd.Env = testkit.Env(t)
	return testkit.StartShim(t, cmd).URL
}

// reference returns the conformance suite's reference server, which go.mod pins
// as a tool. With no flag it speaks stdio.
func reference(t *testing.T) string {
	t.Helper()
	return testkit.Build(t, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server")
}

// referenceOverHTTP starts the reference server on loopback and returns its URL.
// It speaks revision 2026-07-28 only when it is stateless.
func referenceOverHTTP(t *testing.T, stateless bool) string {
	t.Helper()
	program := reference(t)
	// It can't report a port that the system chose, so it is given one that was
	// free a moment ago, and another if that one has been taken since.
	for range 5 {
		address := freeAddress(t)
		cmd := exec.Command(program, "-http", address, fmt.Sprintf("-stateless=%t", stateless))
		cmd.Env = testkit.Env(t)
		server := testkit.Start(t, cmd)
		server.Stderr.Await(t, "listening at")
		testkit.Eventually(t, "the reference server", func() bool { return server.Exited() || accepts(address) })
		if !server.Exited() {
			return "http://" + address + "/mcp"
		}
	}
	t.Fatal("the reference server could not listen")
	return ""
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func accepts(address string) bool {
	conn, err := net.Dial("tcp", address)
	if err == nil {
		conn.Close()
	}
	return err == nil
}
