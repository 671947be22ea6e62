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
	comparer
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
	t = &tracker{state: s.state, call: c, began: time.Now(), own: newTry(c, s.state), comparer: comparer{tool: c.Tool}}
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
		if forSecondary = writes > 0; !forSecondary {
			_, likeness := t.closest(t.own, others, secondary)
			forSecondary = likeness != different
		}
		if forSecondary {
			_, held := t.heldBy(others)
			forSecondary = !held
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
		stored, place := all.take(t.own.ID)
		t.own.Overtaken = max(t.own.Overtaken, stored.Overtaken)
		change(*all)
		if t.isGuessedReadOnSecondary() {
			t.own.Until = time.Now().Add(guessedReadStay)
		}
		*all = slices.Insert(*all, place, t.own)
	})
}

func (t *tracker) isGuessedReadOnSecondary() bool { return !t.own.Write && t.own.Side == secondary }

// heldBy returns the try that keeps this one to the primary, if there is one. A
// call that is like tries on both servers goes with the one that it is most like.
func (t *tracker) heldBy(others tries) (rival try, held bool) {
	rival, onPrimary := t.closest(t.own, others, primary)
	if t.own.Overtaken >= onPrimary {
		rival, onPrimary = try{Ended: true}, t.own.Overtaken
	}
	if onPrimary == different {
		return rival, false
	}
	_, onSecondary := t.closest(t.own, others, secondary)
	return rival, onPrimary >= onSecondary
}

// chooseServer settles where a call goes that begin meant for the secondary.
func (t *tracker) chooseServer(secondaryHasTool bool) (onSecondary bool, err error) {
	if t == nil {
		return secondaryHasTool, nil
	}
	err = t.update(func(others tries) {
		t.own.Side = primary
		if _, held := t.heldBy(others); secondaryHasTool && !held {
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
		rival, held := t.heldBy(others)
		free = !held || !rival.Ended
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
		mayBeFreed := false
		err = t.update(func(others tries) {
			rival, held := t.heldBy(others)
			if claimed, mayBeFreed = !held, held && !rival.Ended; claimed {
				t.own.Side = secondary
			}
		})
		if err != nil || !mayBeFreed || ctx.Err() != nil || time.Since(start) >= rivalWait {
			return claimed, err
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
				others[i].Overtaken = max(other.Overtaken, t.likeness(t.own, other))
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
