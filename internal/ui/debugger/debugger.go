// Package debugger lets a person hold an agent's calls, choose a fault for each
// and release it, from a local page that also shows the ledger as it grows.
package debugger

import (
	"context"
	"crypto/rand"
	"sync"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/redact"
	"github.com/toolfault/toolfault/ledger"
)

// Options are a debugger's dependencies.
type Options struct {
	Run *ledger.Run
	// Redactor is for held calls. It must have the settings of the run's own.
	Redactor *redact.Redactor
	// Recording names what is replayed, and Paths the MCP endpoints, for the page to show.
	Recording string
	Paths     []string
}

// A Debugger provides a stage, through Intercept, and is the http.Handler of the page that controls
// it.
type Debugger struct {
	Options
	token string
	page  htmlPage

	mu   sync.Mutex
	rule rule
	held []*heldCall
	// holds counts the calls ever held, and gives each its ID.
	holds int
	// underWay are the calls that are no longer held, and have no row yet.
	underWay []*openCall
	// standing keeps the state that faults need between calls; see newStandingEngine.
	standing *faults.Engine
	// rows are the latest settled calls, and total counts all of them.
	rows  []row
	total int
	// problem is why the ledger can no longer be followed.
	problem string
	stopped bool
	// changed is closed and replaced whenever version goes up.
	version int
	changed chan struct{}
}

// New returns a debugger that holds nothing yet.
func New(o Options) (*Debugger, error) {
	d := &Debugger{Options: o, token: rand.Text(), page: newPage(), rule: rule{Calls: holdNone}, version: 1, changed: make(chan struct{})}
	limit, err := faults.NewFault(rateLimit)
	if err == nil {
		d.standing, err = d.newStandingEngine(limit)
	}
	return d, err
}

// Link returns the page's path with the token. The token is a URL fragment, so the browser sends it
// only where the page adds it.
func (d *Debugger) Link() string { return "/#" + d.token }

// Watch feeds the page from the ledger. When ctx ends, it ends the page's pending requests.
func (d *Debugger) Watch(ctx context.Context) {
	for record, err := range ledger.Follow(ctx, d.Run.Dir(), nil) {
		if err != nil {
			d.update(func() { d.problem = "The ledger can't be read, so no more calls will show: " + err.Error() })
			break
		}
		settled := newRow(record)
		d.update(func() {
			d.rows, d.total = append(d.rows[max(0, len(d.rows)+1-maxRows):], settled), d.total+1
			d.forgetSettled(settled.request)
		})
	}
	<-ctx.Done()
	d.update(func() { d.stopped = true })
}

// update makes a change under the lock, and wakes the pages that wait for one.
func (d *Debugger) update(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
	d.version++
	close(d.changed)
	d.changed = make(chan struct{})
}
