package cli

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/store"
	"github.com/toolfault/toolfault/ledger"
)

func isolateRuns(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_STATE_HOME"} {
		t.Setenv(name, t.TempDir())
	}
}

// recordRun makes a run in which the reply to the tool "book" is lost.
func recordRun(t *testing.T, tools ...string) string {
	root, err := store.Root("")
	if err != nil {
		t.Fatal(err)
	}
	dir, err := store.NewDir(root)
	if err != nil {
		t.Fatal(err)
	}
	run, err := ledger.Open(dir, ledger.Options{Seed: new(int64(7))})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = run.Close() }()
	server := run.Attempts(call.StageFunc(func(context.Context, *call.Call) call.Reply {
		return call.Reply{Effect: call.Committed, Body: wire.ResultMessage(nil, []byte(`{"content":[{"type":"text","text":"<ok>\u001b[2J"}]}`))}
	}))
	chain := run.Calls(call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		reply := server.RoundTrip(ctx, c)
		if c.Tool.Name == "book" {
			c.Journal.Note(call.Note{Fired: &call.Fault{Kind: "timeout_after_commit"}})
			reply.Body = wire.ErrorMessage(nil, wire.InternalError, "Timed out", nil)
		}
		return reply
	}))
	for _, tool := range tools {
		chain.RoundTrip(t.Context(), &call.Call{Tool: call.Tool{Name: tool}, Arguments: []byte(`{"n":1.0}`)})
	}
	return dir
}

func runLog(ctx context.Context, out, errOut io.Writer, args ...string) int {
	cmd := newLogCommand()
	cmd.SilenceUsage, cmd.SilenceErrors = true, true
	cmd.SetOut(out)
	cmd.SetErr(errOut)
	cmd.SetArgs(append([]string{}, args...))
	return execute(ctx, cmd)
}

func logOutput(t *testing.T, wantCode int, args ...string) string {
	var out, errOut strings.Builder
	if code := runLog(t.Context(), &out, &errOut, args...); code != wantCode {
		t.Fatalf("log %q exits %d, want %d:\n%s%s", args, code, wantCode, &out, &errOut)
	} else if code != 0 {
		return errOut.String()
	}
	return out.String()
}

func TestLogTable(t *testing.T) {
	isolateRuns(t)
	dir := recordRun(t, "search", "book")
	recordRun(t)
	want := "Run " + filepath.Base(dir) + `, seed 7: 2 calls, 1 with a fault; 2 committed
#  CALL              ACCESS  FAULT                 EFFECT     SERVER ANSWERED  AGENT SAW
1  search {"n":1.0}  read    -                     committed  <ok>�[2J         the same
2  book {"n":1.0}    read    timeout_after_commit  committed  <ok>�[2J         error -32603: Timed out
`
	for _, args := range [][]string{nil, {dir}, {filepath.Base(dir)}, {"--run-dir", dir}} {
		if got := logOutput(t, 0, args...); got != want {
			t.Errorf("log %q:\n%s\nwant\n%s", args, got, want)
		}
	}
}

func TestLogJSONIsARun(t *testing.T) {
	isolateRuns(t)
	recordRun(t, "search", "book")
	records := logOutput(t, 0, "--json")
	if err := os.WriteFile("calls.jsonl", []byte(records), 0o600); err != nil {
		t.Fatal(err)
	}
	if again := logOutput(t, 0, "--json", "calls.jsonl"); again != records || strings.Count(records, "\n") != 2 || !strings.Contains(records, "<ok>") {
		t.Errorf("%s\nread back as\n%s", records, again)
	}
}

func TestLogErrors(t *testing.T) {
	isolateRuns(t)
	for args, want := range map[string]string{
		"": "no run found", "nope": `"nope" is no file`, ".": "holds no run",
		"a --run-dir b": "not both", "--config nope.yaml": "nope.yaml",
	} {
		if got := logOutput(t, exitUsage, strings.Fields(args)...); !strings.Contains(got, want) {
			t.Errorf("log %s: %q lacks %q", args, got, want)
		}
	}
}

func TestLogFollowWaitsAndMovesOn(t *testing.T) {
	isolateRuns(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reader, writer := io.Pipe()
	code := make(chan int, 1)
	go func() {
		code <- runLog(ctx, writer, writer, "--follow", "--json")
		_ = writer.Close()
	}()
	lines := bufio.NewScanner(reader)
	expect := func(want string) {
		if !lines.Scan() || !strings.Contains(lines.Text(), want) {
			t.Fatalf("got %q, want %s", lines.Text(), want)
		}
	}
	expect("Waiting")
	recordRun(t, "first")
	expect(`"tool":"first"`)
	recordRun(t, "second")
	expect(`"tool":"second"`)
	if cancel(); lines.Scan() || <-code != 0 {
		t.Errorf("no clean end: %q", lines.Text())
	}
}

func TestAMistypedConfigIsNotPassedOver(t *testing.T) {
	isolateRuns(t)
	recordRun(t, "book")
	for _, command := range []string{"log", "history", "gate", "report", "minimize -o bug.yaml", "prune --keep 0"} {
		expectRun(t, command+" --config mistyped.yaml", exitUsage, "mistyped.yaml")
	}
}
