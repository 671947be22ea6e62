package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

const crowd = 1000

// holdings is what a process has open, as /proc tells it.
type holdings struct{ files, children int }

func holdingsOf(p *testkit.Process) holdings { return holdings{filesOf(p), childrenOf(p)} }

func filesOf(p *testkit.Process) int {
	files, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", p.Pid))
	return len(files)
}

func childrenOf(p *testkit.Process) (children int) {
	statuses, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range statuses {
		if status, _ := os.ReadFile(path); strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", p.Pid)) {
			children++
		}
	}
	return children
}

// leftNothing waits until the shim holds no more than it did before, and then
// ends it with the signal on which Go prints every goroutine.
func leftNothing(t *testing.T, shim *testkit.Process, before holdings) {
	t.Helper()
	// Those of an idle shim, and a few that the last exchanges may not have ended yet.
	const mostGoroutines, mostIdleWorkers = 20, 32
	testkit.Eventually(t, fmt.Sprintf("the shim to be back at %+v", before), func() bool {
		return filesOf(shim) <= before.files && childrenOf(shim) <= before.children
	})
	if err := shim.Signal(syscall.SIGQUIT); err != nil {
		t.Fatal(err)
	}
	shim.Wait()
	dump := shim.Stderr.String()
	own := len(regexp.MustCompile(`(?m)^created by `).FindAllString(dump, -1)) - strings.Count(dump, "\ncreated by runtime.")
	idle := strings.Count(dump, "(*workers).awaitTask(")
	if own < 1 || own-idle > mostGoroutines || idle > mostIdleWorkers {
		t.Errorf("%d goroutines are left, of which %d are idle workers", own, idle)
	}
}

func TestAThousandConcurrentCallsLeaveNothingBehind(t *testing.T) {
	testkit.AllRoutes().In(testkit.Legacy).To(fake.Stdio, fake.HTTP).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		returned(t, rig.Client.Call(fake.Read, longRef), longRef)
		before := holdingsOf(rig.Shim)
		before.files += 4 // for the connections that the client and a GET stream keep
		var ids []string
		var requests []*fake.Request
		for range crowd {
			ids, requests = append(ids, rig.Client.Begin(held, "{}")), append(requests, rig.Server.AwaitCall(held))
		}
		for i, request := range requests {
			if i%200 == 0 {
				rig.Client.Cancel(ids[i])
				rig.Server.AwaitCancel(request)
			}
			if request.Return(longRef); i%200 != 0 {
				returned(t, rig.Client.Reply(ids[i]), longRef)
			}
		}
		leftNothing(t, rig.Shim, before)
	})
}

func TestAThousandConnectionsLeaveNothingBehind(t *testing.T) {
	testkit.AllRoutes().From(fake.HTTP).In(testkit.Stateless).Run(t, func(t *testing.T, route testkit.Route) {
		rig := route.Start(t)
		before := holdingsOf(rig.Shim)
		endpoint, _ := url.Parse(rig.Client.HTTP.URL)
		for i := range crowd {
			conn, err := net.Dial("tcp", endpoint.Host)
			if err != nil {
				t.Fatal(err)
			}
			switch i % 4 { // a connection may end with nothing said, in mid-request, in mid-call, or with its answer
			case 1:
				fmt.Fprintf(conn, "POST /mcp HTTP/1.1\r\nHost: %s\r\nContent-Length: 100\r\n\r\n{", endpoint.Host)
			case 2:
				_ = rig.Client.HTTP.Request(http.MethodPost, route.Era.ToolCall("1", held, "{}")).Write(conn)
				request := rig.Server.AwaitCall(held)
				_ = conn.Close()
				rig.Server.AwaitCancel(request)
				request.Return(longRef)
			case 3:
				_ = rig.Client.HTTP.Request(http.MethodPost, route.Era.ToolCall("1", fake.Read, "{}")).Write(conn)
				_, _ = conn.Read(make([]byte, 1))
			}
			_ = conn.Close()
		}
		leftNothing(t, rig.Shim, before)
	})
}

func TestEndedSessionsLeaveNoProcessBehind(t *testing.T) {
	t.Parallel()
	shim := testkit.Serve(t, "--", testkit.FakeServer(t))
	before := holdingsOf(shim.Process)
	for range 80 { // more than may be open at once
		session := testkit.Dial(t, testkit.Legacy, shim.URL+"/mcp").Open().HTTP
		equal(t, "DELETE's status", session.Do(session.Request(http.MethodDelete, "")).StatusCode, http.StatusNoContent)
		session.CloseIdleConnections()
	}
	leftNothing(t, shim.Process, before)
}
