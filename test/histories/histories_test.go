// Package histories runs random histories through the real binary, and holds the
// ledger to what the servers and the clients saw for themselves.
//
// A seed fixes a history's route, faults and calls, but not how they interleave.
package histories

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/toolfault/toolfault/internal/testkit"
	"github.com/toolfault/toolfault/internal/testkit/fake"
)

var (
	leastCalls = flag.Int("calls", 0, "start more histories until the ledgers hold this many calls")
	sideBySide = flag.Int("histories", len(testkit.AllRoutes()), "how many histories run at once")
	firstSeed  = flag.Uint64("seed", 0, "the seed of the first history")
)

func TestMain(m *testing.M) { testkit.Main(m) }

const (
	clientCount      = 3
	workersPerClient = 4
	jobsPerWorker    = 8

	// promptAnswer is the documented time within which a success counts as seen. An
	// agent whose write has no key waits a little longer, and a long delay outlasts it.
	promptAnswer    = 500 * time.Millisecond
	keylessPatience = 600 * time.Millisecond
	longDelay       = 750 * time.Millisecond
)

func TestTheLedgerAgreesWithTheServersAndNoWriteDoubles(t *testing.T) {
	testkit.Toolfault(t)
	total := &tally{counts: map[string]int{}}
	t.Cleanup(func() { t.Log(total) })
	var started atomic.Uint64
	var lanes sync.WaitGroup
	for range *sideBySide {
		lanes.Go(func() {
			for {
				seed, ran := *firstSeed+started.Add(1)-1, false
				t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
					h := newHistory(t, seed)
					h.run()
					h.check(total)
					ran = true
				})
				if !ran || total.of(recordedCalls) >= *leastCalls {
					return
				}
			}
		})
	}
	lanes.Wait()
}

// A history is one run: clients, shims, a primary named main and a secondary named backup.
type history struct {
	t     *testing.T
	seed  uint64
	route testkit.Route
	// sessionless is set if the shim can't tell the clients apart.
	sessionless bool
	runDir      string
	shimArgs    []string
	// background holds whatever still writes to a try.
	background sync.WaitGroup

	// mu guards tries, and all that servers and clients note in them.
	mu    sync.Mutex
	tries map[string]*try
	jobs  []*job
	kills int

	serving sync.Mutex
	served  *servedShim
}

func newHistory(t *testing.T, seed uint64) *history {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 0))
	routes := testkit.AllRoutes()
	h := &history{t: t, seed: seed, route: routes[seed%uint64(len(routes))], runDir: t.TempDir(), tries: map[string]*try{}}
	mayLackSessions := h.route.Front == fake.HTTP && h.route.Upstream != fake.SSE
	h.sessionless = mayLackSessions && (h.route.Era == testkit.Stateless || r.IntN(2) == 0)

	primary := h.newServer("main", h.route.Upstream, 0)
	primary.Sessionless.Store(h.sessionless)
	secondary := h.newServer("backup", pick(r, fake.Stdio, fake.HTTP), pick(r, 0, 100*time.Millisecond, longDelay))
	config := testkit.Config(t, fmt.Sprintf("servers:\n  main: {%s, tools: {book_seat: {idempotency_key: idempotency_key}}, fallback: {server: backup, timeout: 200ms}}\n  backup: {%s}\nscenarios: [%s]",
		testkit.Entry(primary.Args()), testkit.Entry(secondary.Args()), strings.Join(scenarios(r), ", ")))
	h.shimArgs = []string{"--run-dir", h.runDir, "--config", config, "--server", "main", "--seed", fmt.Sprint(seed)}
	if seed%3 == 0 { // these guards make no calls of their own, so each try keeps one record
		h.shimArgs = append(h.shimArgs, "--guard=idempotency_key,hold_retry,explain")
	}
	return h
}

// scenarios returns a random mix of faults for both servers.
func scenarios(r *rand.Rand) (list []string) {
	long := longDelay.Milliseconds()
	for _, fault := range []struct {
		yaml string
		// most is the highest probability.
		most float64
	}{
		{"{kind: timeout, min_ms: 20, max_ms: 120}", 0.3},
		{"network_error", 0.2},
		{fmt.Sprintf("{kind: timeout, min_ms: %d}", long), 0.06},
		{"{kind: latency, min_ms: 5, max_ms: 80}", 0.3},
		{fmt.Sprintf("{kind: latency, min_ms: %d}", long), 0.04},
		{"http_error", 0.1},
		{"execution_error", 0.05},
		{"timeout_after_commit", 0.15},
		{"error_after_commit", 0.05},
		{"late_commit", 0.1},
		{"{kind: late_commit, max_ms: 30}", 0.05},
		{"hang", 0.02},
		{"cut_response", 0.02},
		{"phantom_success", 0.03},
		{"error_in_success", 0.05},
		{"wrong_values", 0.03},
		{"disconnect", 0.01},
		{"disconnect_after_commit", 0.01},
	} {
		for _, server := range []string{"main", "backup"} {
			if r.IntN(3) > 0 {
				list = append(list, fmt.Sprintf("{name: s%d, match: {server: %s}, schedule: {probability: %.3f}, fault: %s}",
					len(list), server, 0.001+r.Float64()*fault.most, fault.yaml))
			}
		}
	}
	return list
}

// run does all jobs, and returns when every process has ended.
func (h *history) run() {
	var workers sync.WaitGroup
	clients := make([]*client, clientCount)
	for i := range clients {
		clients[i] = &client{history: h}
		for range workersPerClient {
			jobs := make([]*job, jobsPerWorker)
			for j := range jobs {
				jobs[j] = h.newJob()
			}
			workers.Go(func() {
				for _, job := range jobs {
					clients[i].do(job)
				}
			})
		}
	}
	workers.Wait()
	for _, c := range clients {
		c.stop()
	}
	h.background.Wait()
}

// note changes what is known of the tries.
func (h *history) note(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func upTo(r *rand.Rand, longest time.Duration) time.Duration {
	return time.Duration(r.Int64N(int64(longest)))
}
