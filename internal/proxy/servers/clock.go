package servers

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/toolfault/toolfault/internal/runstate"
)

const clockStateKey = "virtual clock"

// A virtualClock is the real clock plus the waits that it has skipped, so that
// those still show in the ledger's times. Now works on its zero value.
type virtualClock struct {
	state  runstate.Store
	offset atomic.Int64
}

// Share keeps the clock's offset in the run's state, so that it continues from
// where an earlier process of the run left it. Call it before the first Sleep.
func (v *virtualClock) Share(state runstate.Store) error {
	v.state = state
	return v.Sleep(context.Background(), 0)
}

// Now returns the time on the run's timeline.
func (v *virtualClock) Now() time.Time { return time.Now().Add(time.Duration(v.offset.Load())) }

// Sleep moves the clock on, and returns at once.
func (v *virtualClock) Sleep(ctx context.Context, d time.Duration) error {
	offset, err := runstate.Add(v.state, clockStateKey, uint64(d))
	if err != nil {
		return err
	}
	for old := v.offset.Load(); int64(offset) > old && !v.offset.CompareAndSwap(old, int64(offset)); {
		old = v.offset.Load()
	}
	return ctx.Err()
}
