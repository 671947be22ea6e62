package e2e

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func TestSlipsOnTheCommandLineAreExplained(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"wrap server --fault timeout":            `then "--"`,
		"wrap http://127.0.0.1:1/mcp":            "--url",
		"wrap --fault mcp-tool-failures -- x":    "--preset mcp-tool-failures",
		"wrap --fault latency:500 -- x":          "a tool's name",
		"wrap --max-message-size lots -- server": "64MiB",
	} {
		ran := testkit.Run(t, testkit.Command(t, strings.Fields(line)...))
		equal(t, line, ran.Code, 2)
		contains(t, line, ran.Stderr, want)
	}
}

func TestAScenarioThatHitNothingIsPointedOut(t *testing.T) {
	t.Parallel()
	client := testkit.Wrap(t, testkit.Legacy, "--fault", "timeout:get_itme", "--", testkit.FakeServer(t))
	client.Open().Call(fake.Read, "{}")
	client.Close()
	client.Process.Stderr.Await(t, `no call matched the scenario "timeout:get_itme"`)
}

func TestAReplyToAnAgentThatHasGoneIsNotShown(t *testing.T) {
	t.Parallel()
	server, dir := testkit.NewServer(t, fake.Stdio), filepath.Join(t.TempDir(), "run")
	cmd := testkit.Command(t, append([]string{"wrap", "--run-dir", dir}, server.Args()...)...)
	stdin, _ := cmd.StdinPipe()
	agentsEnd, shimsEnd, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer shimsEnd.Close()
	cmd.Stdout = shimsEnd
	shim := testkit.Start(t, cmd)
	_, _ = io.WriteString(stdin, testkit.Legacy.ToolCall("1", held, "{}")+"\n")
	request := server.AwaitCall(held)
	_ = agentsEnd.Close()
	// A process that another test is starting holds a copy until it execs.
	<-proc.ReaderGone(t.Context(), shimsEnd)
	request.Return(`{"ref":"QX7P2M"}`)
	shim.Wait()

	record := testkit.Log(t, dir)[0]
	equal(t, "the effect", record.Effect, call.Committed)
	equal(t, "what was shown", record.Shown.String(), "null")
}

func TestAnUnreachableURLShowsAStdioAgentNoStatus(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "run")
	client := testkit.Wrap(t, testkit.Legacy, "--run-dir", dir, "--url", testkit.DeadURL(t))
	client.Call(fake.Write, "{}")
	equal(t, "the exit code", client.Close(), 3)
	if log := testkit.Run(t, testkit.Command(t, "log", "--json", dir)).Stdout; strings.Contains(log, `"status"`) || !strings.Contains(log, "cannot reach") {
		t.Errorf("the log holds a status that the agent never got:\n%s", log)
	}
}
