package ledger

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
)

// A storedEvent is an event as read from the file. A call event has the same fields as a Record.
type storedEvent struct {
	Record
	Event       string         `json:"event"`
	At          int64          `json:"at_us"`
	Attempt     int            `json:"attempt"`
	Error       string         `json:"error"`
	Fired       *call.Fault    `json:"fired"`
	Unfired     *call.Fault    `json:"unfired"`
	Guarded     *call.GuardAct `json:"guarded"`
	WaitedUS    int64          `json:"waited_us"`
	Interim     *Message       `json:"interim"`
	OtherWriter bool           `json:"other_writer"`
	Undelivered bool           `json:"undelivered"`
}

// A recordBuilder builds the record of one call from its events, in order.
type recordBuilder struct {
	record      Record
	began       int64
	numbers     []int // the number of each of record.Attempts, which may have begun out of order
	undelivered bool
	wasHeld     bool
	// reported is the effect that an interim message gave, and report is that message.
	reported call.Effect
	report   *Message
}

func (a *recordBuilder) add(line []byte) error {
	var e storedEvent
	if err := json.Unmarshal(line, &e); err != nil {
		return err
	}
	r := &a.record
	switch e.Event {
	case callEvent:
		*r, a.began = e.Record, e.At
		r.V, r.Time, r.Ending = version, time.UnixMicro(e.At).UTC(), Unfinished
		r.Write = new(e.Write != nil && *e.Write)
	case noteEvent:
		r.Faults = appendNonNil(r.Faults, e.Fired)
		r.Unfired = appendNonNil(r.Unfired, e.Unfired)
		r.Guards = appendNonNil(r.Guards, e.Guarded)
		r.Interim = appendNonNil(r.Interim, e.Interim)
		if e.Interim != nil && intent.EffectRank(e.Effect) > 0 {
			a.reported, a.report = e.Effect, e.Interim
		}
		r.Changes = append(r.Changes, e.Changes...)
		r.WaitedMS += float64(e.WaitedUS) / 1000
		r.NoFailover = cmp.Or(e.NoFailover, r.NoFailover)
		a.undelivered = a.undelivered || e.Undelivered
	case attemptEvent:
		attempt := a.attempt(e.Attempt)
		attempt.Server, attempt.Tool, attempt.Arguments, attempt.OtherWriter = e.Server, e.Tool, e.Arguments, e.OtherWriter
		attempt.Guard = e.Guard
		a.stamp(attempt, e.At)
	case settleEvent:
		r.Replayed, r.Mocked, r.Miss = r.Replayed || e.Replayed, r.Mocked || e.Mocked, r.Miss || e.Miss
		attempt := a.attempt(e.Attempt)
		attempt.Truth, attempt.Error, attempt.Late = e.Truth, e.Error, r.Ending != Unfinished
		if intent.EffectRank(e.Effect) > 0 {
			attempt.Effect = e.Effect
		}
		a.stamp(attempt, e.At)
	case heldEvent, releasedEvent:
		r.Held, a.wasHeld = e.Event == heldEvent, true
	case gaveUpEvent:
		a.end(Cancelled, e.At)
	case endEvent:
		a.end(e.Ending, e.At)
		r.Shown = e.Shown
		if e.Attempt > 0 {
			r.Shown = a.attempt(e.Attempt).Truth
		}
	}
	return nil
}

// stamp gives the attempt of a held call the time of its latest event.
func (a *recordBuilder) stamp(attempt *Attempt, at int64) {
	if a.wasHeld {
		attempt.At, a.record.Held = time.UnixMicro(at).UTC(), false
	}
}

func appendNonNil[T any](list []T, item *T) []T {
	if item == nil {
		return list
	}
	return append(list, *item)
}

func (a *recordBuilder) attempt(number int) *Attempt {
	i := slices.Index(a.numbers, number)
	if i < 0 {
		i, a.numbers = len(a.numbers), append(a.numbers, number)
		a.record.Attempts = append(a.record.Attempts, Attempt{Effect: call.Unknown})
	}
	return &a.record.Attempts[i]
}

// end keeps the time of the first ending, which is when the agent stopped
// waiting. An agent that gave up just as its reply was sent counts as answered.
func (a *recordBuilder) end(ending Ending, at int64) {
	if a.record.Ending == Unfinished {
		a.record.DurationMS = float64(max(at-a.began, 0)) / 1000
	} else if ending == Cancelled {
		return
	}
	a.record.Ending = ending
}

func (a *recordBuilder) finish() Record {
	r := a.record
	r.Effect = call.NotRun
	for _, attempt := range r.Attempts {
		if attempt.OtherWriter {
			continue
		}
		rankDiff := intent.EffectRank(attempt.Effect) - intent.EffectRank(r.Effect)
		// Among attempts of equal rank, prefer the one that the agent saw, and then the first that was
		// answered.
		wasShown := attempt.Truth != nil && attempt.Truth == r.Shown
		if rankDiff > 0 || rankDiff == 0 && (r.Truth == nil || wasShown) {
			r.Effect, r.Truth = attempt.Effect, attempt.Truth
		}
	}
	if len(r.Attempts) == 1 && !r.Attempts[0].OtherWriter {
		r.Attempts[0].Truth = nil
	}
	isOpen := r.Effect == call.Unknown || r.Effect == call.NotRun && r.Shown == nil
	if len(r.Interim) > 0 && isOpen && isNoFinalReply(r.Truth, r.Interim) {
		a.finishByInterim(&r)
	}
	if a.undelivered && r.Ending == Answered {
		r.Ending, r.Shown = Undelivered, nil
	}
	return r
}

// isNoFinalReply reports whether m is missing, or is the first interim message. A call
// that stops waiting for its final reply ends with that one.
func isNoFinalReply(m *Message, interim []Message) bool {
	return m == nil || m.Result != nil && bytes.Equal(m.Result, interim[0].Result)
}

// finishByInterim fills in the record of a call that has had no final reply.
func (a *recordBuilder) finishByInterim(r *Record) {
	last := &r.Interim[len(r.Interim)-1]
	if isNoFinalReply(r.Shown, r.Interim) {
		r.Shown = last
	}
	r.Effect, r.Truth = cmp.Or(a.reported, call.Unknown), cmp.Or(a.report, last)
	r.Attempts = slices.Clone(r.Attempts) // a final reply may yet come
	for i, attempt := range r.Attempts {
		if !attempt.OtherWriter && attempt.Effect == call.Unknown {
			r.Attempts[i].Effect = r.Effect
		}
	}
}
