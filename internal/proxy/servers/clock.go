package servers

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/toolfault/toolfault/internal/proxy/stub"
)

const clockStateKey = "virtual clock"

// A VirtualClock clock is the real one plus the waits that it has skipped, so that
// those still stand on the timeline. Its zero value is ready to tell the time.
type VirtualClock struct {
	state stub.State
	ahead atomic.Int64
}

// Share makes the clock the run's, so that it goes on from where an earlier
// process of the run left it. It comes before the first Sleep.
func (v *VirtualClock) Share(state stub.State) error {
	v.state = state
	return v.Sleep(context.Background(), 0)
}

// Now returns the time on the run's timeline.
func (v *VirtualClock) Now() time.Time { return time.Now().Add(time.Duration(v.ahead.Load())) }

// Sleep moves the clock on, and returns at once.
func (v *VirtualClock) Sleep(ctx context.Context, d time.Duration) error {
	ahead, err := stub.Add(v.state, clockStateKey, uint64(d))
	if err != nil {
		return err
	}
	for old := v.ahead.Load(); int64(ahead) > old && !v.ahead.CompareAndSwap(old, int64(ahead)); {
		old = v.ahead.Load()
	}
	return ctx.Err()
}
