package fallback

import (
	"context"
	"slices"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

const (
	// promptAnswer is less than any agent waits. Many give up without a word, so a
	// success that took longer may not have been seen.
	promptAnswer = 500 * time.Millisecond
	// guessedReadStay is how long the retries of what seems a read follow it to the
	// secondary. It has to end, or the read would never return to the primary.
	guessedReadStay = 2 * time.Minute
	// A try that is held back only by one that is still under way waits rivalWait for
	// that to be refused too, as happens to calls that were made side by side.
	rivalWait, rivalPoll = 250 * time.Millisecond, 10 * time.Millisecond
)

// A tracker keeps one call's try in the run, from before the call is sent until
// the agent has its reply. Each choice of a server is made and stored in one step,
// so that a retry sees it, also in another process or after this one is killed.
//
// A call that may be repeated has a nil tracker, which lets it go anywhere.
type tracker struct {
	state State
	call  *call.Call
	began time.Time
	own   try
	lost  counter
}

// begin starts to track a call. It reports whether the call should go straight to
// the secondary, in which case chooseServer comes next.
func (s *stage) begin(c *call.Call) (t *tracker, forSecondary bool, err error) {
	if c.Method != call.ToolsCall {
		return nil, false, nil
	}
	writes, err := s.writesOnSecondary(c).add(0)
	if err != nil || s.mayRepeat(c.Tool) {
		return nil, writes > 0, err
	}
	t = &tracker{state: s.state, call: c, began: time.Now(), own: newTry(c, s.state)}
	if x := exchange.Of(c); x != nil {
		t.began = x.Arrived
	}
	t.lost = s.lostOnPrimary(c, t.own.Fingerprint)
	lost, err := t.lost.add(0)
	if err != nil {
		return nil, false, err
	}
	if lost > 0 {
		t.own.Overtaken = same
	}
	err = t.update(func(others tries) {
		// Comparing has its cost, and until the secondary is in use there is no choice.
		if writes > 0 || slices.ContainsFunc(others, func(other try) bool { return other.Side == secondary }) {
			rival := t.rival(others)
			forSecondary = rival.Side == secondary || rival.Side == neither && writes > 0
		}
		if !forSecondary {
			t.own.Side = primary
		}
	})
	return t, forSecondary, err
}

// update stores the try after change, which is given the others.
func (t *tracker) update(change func(others tries)) error {
	return updateTries(t.state, t.call.Server, func(all *tries) {
		stored := all.take(t.own.ID)
		t.own.Overtaken = max(t.own.Overtaken, stored.Overtaken)
		change(*all)
		if t.isGuessedReadOnSecondary() {
			t.own.Until = time.Now().Add(guessedReadStay)
		}
		*all = append(*all, t.own)
	})
}

func (t *tracker) isGuessedReadOnSecondary() bool { return !t.own.Write && t.own.Side == secondary }

// rival returns the other try whose server this one must keep to. Its Side is
// neither if there is none.
func (t *tracker) rival(others tries) try {
	closest, likeness := others.closest(t.own, t.call.Tool)
	if t.own.Overtaken >= max(likeness, maybeSame) {
		return try{Side: primary, Ended: true}
	}
	return closest
}

// chooseServer settles where a call goes that begin meant for the secondary.
func (t *tracker) chooseServer(secondaryHasTool bool) (onSecondary bool, err error) {
	if t == nil {
		return secondaryHasTool, nil
	}
	err = t.update(func(others tries) {
		t.own.Side = primary
		if secondaryHasTool && t.rival(others).Side != primary {
			t.own.Side = secondary
		}
	})
	return t.own.Side == secondary, err
}

// leavePrimary notes that the try never reached the primary. It reports false if
// it is already certain that it can't go to the secondary.
func (t *tracker) leavePrimary() (free bool, err error) {
	if t == nil {
		return true, nil
	}
	err = t.update(func(others tries) {
		t.own.Side = neither
		rival := t.rival(others)
		free = rival.Side != primary || !rival.Ended
	})
	return free, err
}

// claimSecondary reports whether the try may go to the secondary. If so, its
// retries will follow it there.
func (t *tracker) claimSecondary(ctx context.Context) (claimed bool, err error) {
	if t == nil {
		return true, nil
	}
	for start := time.Now(); ; time.Sleep(rivalPoll) {
		var rival try
		err = t.update(func(others tries) {
			if rival = t.rival(others); rival.Side != primary {
				t.own.Side = secondary
			}
		})
		if err != nil || rival.Side != primary || rival.Ended || ctx.Err() != nil || time.Since(start) >= rivalWait {
			return rival.Side != primary, err
		}
	}
}

// end notes what came of the try. If that can't be stored the try stays under way,
// which errs on the safe side.
func (t *tracker) end(ctx context.Context, reply call.Reply) {
	if t == nil {
		return
	}
	if didNothing(reply) {
		t.forget()
		return
	}
	confirmed := reply.Effect == call.Committed && reply.Ending == call.Answered && !reply.Altered && ctx.Err() == nil
	if !confirmed && t.own.Side == primary {
		if _, err := t.lost.add(1); err != nil {
			return
		}
	}
	err := t.update(func(others tries) {
		t.own.Ended = !confirmed
		for i, other := range others {
			if t.own.Side == primary && !other.Ended && other.Side != secondary {
				others[i].Overtaken = max(other.Overtaken, t.own.likeness(other, t.call.Tool))
			}
		}
	})
	if err != nil || !confirmed {
		return
	}
	if x := exchange.Of(t.call); x != nil {
		x.AfterDelivery(t.delivered)
	} else {
		t.delivered()
	}
}

// delivered notes that the agent was sent a success. If it must have seen that,
// the same write again is a new one, unless it has the same key.
func (t *tracker) delivered() {
	// A secondary is often slow to start, which must not keep reads from the primary.
	seen := time.Since(t.began) < promptAnswer || t.isGuessedReadOnSecondary()
	if seen && t.own.Key == "" {
		t.forget()
		return
	}
	_ = t.update(func(tries) {
		t.own.Ended = true
		if seen {
			t.own.Fingerprint, t.own.Arguments, t.own.TooLarge = "", "", false
		}
	})
}

func (t *tracker) forget() {
	if t != nil {
		_ = updateTries(t.state, t.call.Server, func(all *tries) { all.take(t.own.ID) })
	}
}
