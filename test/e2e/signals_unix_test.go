//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func TestAStubbornGrandchildEndsWithTheShim(t *testing.T) {
	testkit.AllRoutes().To(fake.Stdio).In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		stops := map[string]func(*testkit.Rig) error{
			"TERM": func(rig *testkit.Rig) error { return rig.Shim.Signal(syscall.SIGTERM) },
			"INT":  func(rig *testkit.Rig) error { return rig.Shim.Signal(syscall.SIGINT) },
		}
		if route.Front == fake.Stdio {
			stops["EOF"] = func(rig *testkit.Rig) error { return rig.Client.Stdin.Close() }
		}
		for name, stop := range stops {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				server := testkit.NewServer(t, fake.Stdio)
				server.Command = append(server.Command, "-launch", "-stubborn")
				rig := route.Before(t, server)
				rig.Client.Open()
				if err := stop(rig); err != nil {
					t.Fatal(err)
				}
				rig.Shim.Wait()
				testkit.Eventually(t, "the grandchild to end", server.AwaitProcess().Gone)
			})
		}
	})
}

func TestTheServerEndsWhenTheShimIsKilled(t *testing.T) {
	testkit.AllRoutes().To(fake.Stdio).In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		for name, flags := range map[string][]string{"plain": nil, "stubborn": {"-stubborn"}, "stubborn grandchild": {"-launch", "-stubborn"}} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				server := testkit.NewServer(t, fake.Stdio)
				server.Command = append(server.Command, flags...)
				rig := route.Before(t, server)
				rig.Client.Open()
				if err := rig.Shim.Kill(); err != nil {
					t.Fatal(err)
				}
				testkit.Eventually(t, "the server to end", server.AwaitProcess().Gone)
			})
		}
	})
}

func TestTheServerEndsWhenTheAgentIsKilled(t *testing.T) {
	t.Parallel()
	for _, pending := range []bool{false, true} {
		t.Run(fmt.Sprint("call pending ", pending), func(t *testing.T) {
			t.Parallel()
			server := testkit.NewServer(t, fake.Stdio)
			server.Command = append(server.Command, "-launch", "-stubborn")
			// A Python or Node agent is the shim's parent and the only holder of both pipes.
			cmd := testkit.Command(t, append([]string{"wrap"}, server.Args()...)...)
			pipes := t.TempDir()
			underShell(t, cmd, `mkfifo "$0/in" "$0/out"; "$@" <"$0/in" >"$0/out" 2>/dev/null &
				exec 3>"$0/in" 4<"$0/out"; while read -r line; do printf '%s\n' "$line" >&3; done`, pipes)
			agent := testkit.Stdio(t, testkit.Stateless, cmd)
			process := server.AwaitProcess()
			if pending {
				agent.Begin(held, "{}")
				server.AwaitCall(held)
			}
			if err := agent.Process.Kill(); err != nil {
				t.Fatal(err)
			}
			testkit.Eventually(t, "the server to end", process.Gone)
		})
	}
}

// underShell makes cmd the "$@" of a script, whose $0 is zero.
func underShell(t *testing.T, cmd *exec.Cmd, script, zero string) {
	t.Helper()
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Fatal(err)
	}
	cmd.Path, cmd.Args = shell, append([]string{"sh", "-c", script, zero}, cmd.Args...)
}

// wrap polls its input, which a shell may hand to another command afterwards.
func TestWrapLeavesItsInputBlockingAsItFoundIt(t *testing.T) {
	t.Parallel()
	var ends [2]int
	syscall.ForkLock.RLock()
	err := syscall.Pipe(ends[:])
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	syscall.ForkLock.RUnlock()
	if err != nil {
		t.Fatal(err)
	}
	input, agent := os.NewFile(uintptr(ends[0]), "input"), os.NewFile(uintptr(ends[1]), "agent")
	defer input.Close()
	fmt.Fprintln(agent, testkit.Legacy.Opening())
	_ = agent.Close()
	cmd := testkit.Command(t, "wrap", "--", testkit.FakeServer(t))
	cmd.Stdin = input
	contains(t, "the output", testkit.Run(t, cmd).Stdout, `"protocolVersion"`)
	if flags, err := unix.FcntlInt(uintptr(ends[0]), unix.F_GETFL, 0); err != nil || flags&unix.O_NONBLOCK != 0 {
		t.Errorf("the input's flags are %#o: %v", flags, err)
	}
}

func TestABareEnvironmentAndTheRootDirectorySuffice(t *testing.T) {
	testkit.AllRoutes().In(testkit.Legacy).Run(t, func(t *testing.T, route testkit.Route) {
		server, runDir := testkit.NewServer(t, route.Upstream), t.TempDir()
		args := []string{route.Command(), "--run-dir", runDir, testkit.Scenario(t, fake.Write, shortenRef)}
		cmd := testkit.Command(t, append(args, server.Args()...)...)
		cmd.Dir = "/"
		cmd.Env = slices.DeleteFunc(cmd.Env, func(entry string) bool {
			name, _, _ := strings.Cut(entry, "=")
			return !slices.Contains([]string{"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER", "GORACE"}, name)
		})
		cmd.Env = append(cmd.Env, "SERVER_SETTING=a b=c")
		returned(t, connect(t, route, cmd).Call(fake.Write, longRef), shortRef)
		equal(t, "the number of records", len(testkit.Log(t, runDir)), 1)
		if route.Upstream == fake.Stdio {
			process := server.AwaitProcess()
			equal(t, "the server's directory", process.Dir, "/")
			contains(t, "the server's environment", strings.Join(process.Env, "\n"), cmd.Env...)
		}
	})
}

func TestWithNoRunDirTheLatestRunIsInTheHomeFolder(t *testing.T) {
	t.Parallel()
	wrap := testkit.Command(t, "wrap", "--name", "shop", "--", testkit.FakeServer(t))
	wrap.Dir = "/"
	client := testkit.Stdio(t, testkit.Legacy, wrap).Open()
	returned(t, client.Call(fake.Write, longRef), longRef)
	equal(t, "the exit code", client.Close(), 0)

	log := testkit.Command(t, "log", "--json")
	log.Env = wrap.Env
	contains(t, "the log", testkit.Run(t, log).Stdout, `"server":"shop"`, `"effect":"committed"`)
}
