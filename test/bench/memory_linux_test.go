package bench

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/toolfault/toolfault/internal/testkit"
)

// peakMB returns the most memory that a process has held so far, or 0 once it has
// exited. The figure that wait4 gives would include that of the process which forked it.
func peakMB(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, _ = fmt.Sscan(line, &kibibytes)
	return kibibytes * 1024 / 1e6
}

// peakAtExit follows a process to its end, since what it does last counts too.
func peakAtExit(pid int) (peak float64) {
	for now := peakMB(pid); now > 0; now = peakMB(pid) {
		peak = now
		time.Sleep(time.Millisecond)
	}
	return peak
}

// BenchmarkMemory reports the peak of resident memory after 20,000 calls with
// 1 KB results, and after 200,000. Both should be under 50 MB, and about equal.
func BenchmarkMemory(b *testing.B) {
	const tenth = 20_000
	result := rows.resultFile(b, 1<<10)
	report := func(b *testing.B, pid int, call func(calls int), stop func()) {
		call(tenth)
		b.ReportMetric(peakMB(pid), "MB@20k")
		call(9 * tenth)
		peak := peakMB(pid)
		stop()
		b.ReportMetric(max(peak, peakAtExit(pid)), "MB@200k")
		b.ReportMetric(0, "ns/op")
	}
	b.Run("wrap", func(b *testing.B) {
		for b.Loop() {
			client := connect(b, testkit.Command(b, "wrap", "--", program(b, "quickserver").Path, result))
			report(b, client.cmd.Process.Pid, func(calls int) {
				for range calls {
					client.call()
				}
			}, func() { _ = client.in.Close() })
		}
	})
	b.Run("wrap-piped", func(b *testing.B) {
		for b.Loop() {
			client := connect(b, testkit.Command(b, "wrap", "--", program(b, "quickserver").Path, prose.resultFile(b, 1)))
			report(b, client.cmd.Process.Pid, client.pipe, func() { _ = client.in.Close() })
		}
	})
	serve := func(flags ...string) func(*testing.B) {
		return func(b *testing.B) {
			const connections = 16
			for b.Loop() {
				server := testkit.StartShim(b, program(b, "quickserver", result, "http"))
				shim := testkit.Serve(b, append(flags, "--url", server.URL+"/mcp")...)
				load := newHTTPLoad(b, shim, connections)
				report(b, shim.Pid, func(calls int) { load.run(calls / connections) }, func() { _ = shim.Signal(os.Interrupt) })
			}
		}
	}
	b.Run("serve", serve())
	// This fault takes the most, since it remembers the words of the whole run.
	b.Run("serve-wrong_values", serve("--fault", "wrong_values"))
}

// pipe sends calls without waiting for their replies.
func (c *stdioClient) pipe(calls int) {
	first := 2 + c.calls
	c.calls += calls
	go func() {
		for id := first; id < first+calls; id++ {
			_, _ = io.WriteString(c.in, toolCall(id)+"\n") // a failure shows in the replies
		}
	}()
	for range calls {
		if reply, err := c.out.ReadSlice('\n'); err != nil || checkResult(reply) != nil {
			c.b.Fatalf("the reply is %.300s: %v", reply, err)
		}
	}
}
