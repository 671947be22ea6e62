package trial

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/mcp/client"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
	"github.com/toolfault/toolfault/shim"
)

// scriptFlag makes the test binary act as an agent or a setup command, so that nothing has to be built.
const scriptFlag = "-script"

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != scriptFlag {
		os.Exit(m.Run())
	}
	for _, step := range os.Args[2:] {
		if err := perform(step); err != nil {
			log.Fatal(err)
		}
	}
}

// perform carries out one step of a script, which is a verb and its argument.
func perform(step string) error {
	switch verb, arg, _ := strings.Cut(step, " "); verb {
	case "say":
		fmt.Println(arg)
	case "env":
		fmt.Println(os.Getenv(arg))
	case "find":
		fmt.Println(Find())
	case "stdin":
		_, err := io.Copy(os.Stdout, os.Stdin)
		return err
	case "cat":
		text, _ := os.ReadFile(arg) // a file that is not there yet prints nothing
		fmt.Print(string(text))
	case "note":
		path := filepath.Join(os.Getenv("TOOLFAULT_TRIAL_DIR"), "notes")
		text, _ := os.ReadFile(path)
		return os.WriteFile(path, append(text, arg+";"...), 0o600)
	case "call":
		return callTool(arg, func(calls int) bool { return calls < 1 })
	case "loop":
		return callTool(arg, func(int) bool { return true })
	case "hang":
		time.Sleep(time.Hour)
	case "die":
		fmt.Fprintln(os.Stderr, arg)
		os.Exit(1)
	default:
		return fmt.Errorf("unknown step %q", step)
	}
	return nil
}

// callTool ignores the replies, as a careless agent does.
func callTool(tool string, again func(calls int) bool) error {
	ctx, server := context.Background(), shim.Server{Name: "shop", URL: os.Getenv("TOOLFAULT_MCP_URL")}
	session, err := client.Connect(ctx, func(ctx context.Context) (client.Conn, error) { return shim.Dial(ctx, server, io.Discard) })
	if err != nil {
		return err
	}
	defer session.Close()
	for calls := 0; again(calls); calls++ {
		_, _ = session.Call(ctx, tool, json.RawMessage(`{"name":"lamp"}`))
	}
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// script returns a command that performs the steps in order.
func script(steps ...string) []string {
	return append([]string{must(os.Executable()), scriptFlag}, steps...)
}

// A fixture is one trial of a scripted agent against a fake server named shop.
type fixture struct {
	t        *testing.T
	cfg      *config.Config
	agent    config.Agent
	maxCalls int
	spec     Spec
}

// newFixture adds moreConfig to a config that has only the server.
func newFixture(t *testing.T, moreConfig string, steps ...string) *fixture {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GORACE", "atexit_sleep_ms=0") // or each script would sleep for a second as it exits
	path := filepath.Join(t.TempDir(), "toolfault.yaml")
	text := fmt.Sprintf("servers: {shop: {url: %q}}\n%s", testkit.NewServer(t, fake.HTTP).URL, moreConfig)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return &fixture{
		t: t, cfg: must(config.Load(path)), agent: config.Agent{Command: script(steps...), Timeout: time.Minute}, maxCalls: 100,
		spec: Spec{Dir: t.TempDir(), Seed: 7, Task: config.Task{Name: "add", Prompt: "Add a lamp."}},
	}
}

func (f *fixture) bench() *Bench { return must(NewBench(f.cfg, f.agent, f.maxCalls)) }

func (f *fixture) run() Outcome {
	f.t.Helper()
	outcome, err := f.bench().Run(f.t.Context(), f.spec)
	if err != nil {
		f.t.Fatal(err)
	}
	return outcome
}

func (f *fixture) answer() string { return strings.TrimSpace(must(ReadAccount(f.spec.Dir)).Answer) }

// file returns the text of a file in the trial's directory, or "".
func (f *fixture) file(path ...string) string {
	text, _ := os.ReadFile(filepath.Join(f.spec.Dir, filepath.Join(path...)))
	return string(text)
}
