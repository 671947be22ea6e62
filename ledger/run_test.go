package ledger

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/wire"
)

func TestConcurrentCreatorsShareSeedAndState(t *testing.T) {
	dir, seeds := filepath.Join(t.TempDir(), "new", "run"), make([]int64, 8)
	var group sync.WaitGroup
	for i := range seeds {
		group.Go(func() {
			run := open(t, dir, Options{})
			seeds[i] = run.Seed()
			for key := range 1000 {
				must(run.Count("all", strconv.Itoa(key)))
			}
			must(run.Update("k", func(old []byte) []byte { return append(old, 'x') }))
		})
	}
	group.Wait()
	run := open(t, dir, Options{Seed: new(int64(-1))})
	if seeds = slices.Compact(append(seeds, run.Seed())); len(seeds) != 1 {
		t.Errorf("seeds %v", seeds)
	}
	for key := range 1000 {
		if got := must(run.Count(strconv.Itoa(key), "all")); !slices.Equal(got, []int{9, 8001 + key}) {
			t.Fatalf("key %d: counts %v", key, got)
		}
	}
	if got := must(run.Update("k", func(old []byte) []byte { return old })); string(got) != "xxxxxxxx" {
		t.Errorf("state %q", got)
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	dir := filepath.Dir(writeFile(t, headerFile, `{"v":2,"seed":"other"}`))
	_, openErr := Open(dir, Options{})
	for _, err := range []error{openErr, readError(dir)} {
		if err == nil || !strings.Contains(err.Error(), "upgrade toolfault") {
			t.Errorf("got %v", err)
		}
	}
}

func TestObserve(t *testing.T) {
	dir := t.TempDir()
	for i, result := range []string{"1", "1", "2", "1"} {
		run := open(t, dir, Options{})
		for _, server := range []string{"a", "b"} {
			if err := run.Observe(server, "tools/list", nil, wire.ResultMessage([]byte(strconv.Itoa(i)), []byte(result))); err != nil {
				t.Fatal(err)
			}
		}
	}
	var ids string
	for _, reply := range must(open(t, dir, Options{}).Observed("b", "tools/list")) {
		ids += string(wire.Parse(reply).ID)
	}
	if ids != "023" {
		t.Errorf("kept the replies %s", ids)
	}
}

func TestKilledWritersLoseNoDelivery(t *testing.T) {
	const variable = "LEDGER_TEST_DIR"
	if dir := os.Getenv(variable); dir != "" {
		run := must(Open(dir, Options{}))
		chain := run.Calls(run.Attempts(call.StageFunc(func(_ context.Context, c *call.Call) call.Reply {
			fmt.Println(c.Tool.Name)
			return success(`"` + strings.Repeat("x ", 5000) + `"`)
		})))
		for range 2000 {
			chain.RoundTrip(t.Context(), &call.Call{Tool: call.Tool{Name: strconv.Itoa(must(run.Count("n"))[0])}})
		}
		os.Exit(0)
	}
	dir, delivered := t.TempDir(), make([][]string, 3)
	var group sync.WaitGroup
	for i := range delivered {
		group.Go(func() {
			child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
			child.Env = append(os.Environ(), variable+"="+dir)
			lines := bufio.NewScanner(must(child.StdoutPipe()))
			must(0, child.Start())
			for lines.Scan() {
				if delivered[i] = append(delivered[i], lines.Text()); len(delivered[i]) == 50 {
					_ = child.Process.Kill()
				}
			}
			_ = child.Wait()
		})
	}
	group.Wait()
	effects := map[string]call.Effect{}
	for record, err := range Read(dir, nil) {
		if _, seen := effects[record.Tool]; seen || err != nil {
			t.Fatalf("count %s came twice, or: %v", record.Tool, err)
		}
		effects[record.Tool] = record.Effect
	}
	for _, name := range slices.Concat(delivered...) {
		if effect := effects[name]; effect != call.Committed && effect != call.Unknown {
			t.Errorf("delivery %s reads as %q", name, effect)
		}
	}
	if len(effects) < 150 {
		t.Errorf("only %d calls", len(effects))
	}
}

func BenchmarkCount(b *testing.B) {
	run := open(b, b.TempDir(), Options{})
	for b.Loop() {
		must(run.Count("tool", "scenario"))
	}
}
