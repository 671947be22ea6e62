package debugger

import (
	"context"
	"slices"

	"github.com/toolfault/toolfault/call"
)

// An openCall is under way. The ledger gives a call only once it has settled, which a fault can put off.
type openCall struct {
	request
	// Faults are the kinds that have fired on it so far.
	Faults []string `json:"faults"`
	// Late is set while a fault keeps a write that the agent already has a reply to.
	Late     bool `json:"late"`
	answered bool
}

// showWhileUnderWay lists a call from when it enters next until it has a row.
func (d *Debugger) showWhileUnderWay(asked request, next call.Stage) call.Stage {
	return call.StageFunc(func(ctx context.Context, c *call.Call) call.Reply {
		open := &openCall{request: asked}
		d.update(func() { d.underWay = append(d.underWay, open) })
		defer d.update(func() { open.answered = true })
		watched := *c
		watched.Journal = watchedJournal{c.Journal, d, open}
		return next.RoundTrip(ctx, &watched)
	})
}

// A watchedJournal tells the page of a call's faults on their way to the ledger.
type watchedJournal struct {
	call.Journal
	debugger *Debugger
	open     *openCall
}

func (j watchedJournal) Note(n call.Note) {
	if n.Fired != nil {
		j.debugger.update(func() { j.open.Faults = append(j.open.Faults, n.Fired.Kind) })
	}
	if n.Held != nil {
		j.debugger.update(func() { j.open.Late = *n.Held })
	}
	j.Journal.Note(n)
}

// forgetSettled drops all finished calls to the tool of a new row, since a guard's retries share one.
// The caller has the lock.
func (d *Debugger) forgetSettled(settled request) {
	d.underWay = slices.DeleteFunc(d.underWay, func(open *openCall) bool { return open.answered && !open.Late && open.Tool == settled.Tool })
}

// waiting returns copies of the calls that a fault has touched, newest first. The others take no time
// in a replay. The caller has the lock.
func (d *Debugger) waiting() (calls []openCall) {
	for _, open := range slices.Backward(d.underWay) {
		if open.Faults != nil {
			calls = append(calls, *open)
		}
	}
	return calls
}
