// Package bench measures the real binary beside the least that any shim could
// cost. The two take turns, so that load on the machine falls on both.
package bench

import (
	"bufio"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/ledger"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func program(b *testing.B, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(testkit.Build(b, "github.com/toolfault/toolfault/test/bench/"+name), args...)
	cmd.Env = testkit.Env(b)
	return cmd
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds()
}

func reportTimes(b *testing.B, floor, shim []time.Duration) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(floor)*1e6, "floor-µs")
	b.ReportMetric(median(shim)*1e6, "shim-µs")
	b.ReportMetric(median(shim)/median(floor), "shim/floor")
}

// checkLedger makes sure that what was timed included the recording of every call.
func checkLedger(b *testing.B, dir string, calls int) {
	recorded := 0
	for record, err := range ledger.Read(dir, nil) {
		if err != nil || record.Effect != call.Committed || record.Shown == nil {
			b.Fatalf("call %d is recorded as %s: %v", record.Seq, record.Effect, err)
		}
		recorded++
	}
	if recorded != calls {
		b.Fatalf("the ledger has %d calls of %d", recorded, calls)
	}
}

// BenchmarkLaunch times from the start of the process to the reply to
// initialize. Each launch begins a new run. shim/floor should be at most 2.6.
func BenchmarkLaunch(b *testing.B) {
	server, buffer := program(b, "quickserver", prose.resultFile(b, 1<<10)).Args, bufio.NewReader(nil)
	timeLaunch := func(cmd *exec.Cmd) time.Duration {
		start := time.Now()
		defer launch(b, cmd, buffer).close()
		return time.Since(start)
	}
	testkit.Toolfault(b)
	timeLaunch(program(b, "bytecopy", server...)) // so that the builds aren't part of the loop
	var floor, shim []time.Duration
	for b.Loop() {
		floor = append(floor, timeLaunch(program(b, "bytecopy", server...)))
		shim = append(shim, timeLaunch(testkit.Command(b, append([]string{"wrap", "--"}, server...)...)))
	}
	reportTimes(b, floor, shim)
}

// BenchmarkStdio times one call after another through wrap and through a byte
// copy. shim/floor should be at most 2 for 1 KB, 3 for 1 MB of prose or media, and 4 for 1 MB of rows.
func BenchmarkStdio(b *testing.B) {
	for _, size := range []struct {
		name        string
		bytes, turn int
	}{{"1KB", 1 << 10, 200}, {"1MB", 1 << 20, 10}} {
		for _, content := range []content{prose, media, rows} {
			b.Run(size.name+"/"+content.name, func(b *testing.B) {
				server, run := program(b, "quickserver", content.resultFile(b, size.bytes)).Args, b.TempDir()
				copied := connect(b, program(b, "bytecopy", server...))
				wrapped := connect(b, testkit.Command(b, append([]string{"wrap", "--run-dir", run, "--"}, server...)...))
				var floor, shim []time.Duration
				for b.Loop() {
					for range size.turn {
						floor = append(floor, copied.call())
					}
					for range size.turn {
						shim = append(shim, wrapped.call())
					}
				}
				checkLedger(b, run, wrapped.calls)
				reportTimes(b, floor, shim)
			})
		}
	}
}

// BenchmarkHTTP counts the 1 KB calls a second that 16 connections get through
// serve and through httputil.ReverseProxy. shim/floor should be at least 0.9.
func BenchmarkHTTP(b *testing.B) {
	const connections, turn = 16, 100
	for _, content := range []content{prose, rows} {
		b.Run(content.name, func(b *testing.B) {
			server, run := testkit.StartShim(b, program(b, "quickserver", content.resultFile(b, 1<<10), "http")).URL, b.TempDir()
			proxied := newHTTPLoad(b, testkit.StartShim(b, program(b, "reverseproxy", server)), connections)
			served := newHTTPLoad(b, testkit.Serve(b, "--run-dir", run, "--url", server+"/mcp"), connections)
			var floor, shim []time.Duration
			for b.Loop() {
				floor, shim = append(floor, proxied.run(turn)), append(shim, served.run(turn))
			}
			checkLedger(b, run, served.calls)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1/median(floor), "floor-calls/s")
			b.ReportMetric(1/median(shim), "shim-calls/s")
			b.ReportMetric(median(floor)/median(shim), "shim/floor")
		})
	}
}
