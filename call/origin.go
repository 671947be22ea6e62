package call

import (
	"iter"
	"sync/atomic"
)

// WithJournal returns a copy of c whose notes go to journal. The copy remembers
// that journal and c's Agent, and Origins returns them further down the chain.
func (c *Call) WithJournal(journal Journal) *Call {
	journaled := *c
	journaled.origin = &origin{agent: c.Agent, journal: journal, outer: c.findOrigin()}
	journaled.Journal = journaled.origin
	return &journaled
}

// Origins yields the Agent and the Journal of each WithJournal that c has come
// through, latest first, as they were before later stages wrapped them.
//
// A copy of a call always keeps its origins. A call that was built anew has them
// if its Journal passes notes on to the old one: it is sent an empty Note to find out.
func (c *Call) Origins() iter.Seq2[Agent, Journal] {
	return func(yield func(Agent, Journal) bool) {
		for o := c.findOrigin(); o != nil; o = o.outer {
			if !yield(o.agent, o.journal) {
				return
			}
		}
	}
}

// An origin is what one WithJournal remembers. It is also the Journal of the call.
type origin struct {
	agent   Agent
	journal Journal
	outer   *origin
}

func (o *origin) Note(note Note) {
	if note.findOrigin != nil {
		note.findOrigin.Store(o)
		return
	}
	o.journal.Note(note)
}

func (c *Call) findOrigin() *origin {
	if _, unattended := c.Journal.(Unattended); c.origin != nil || c.Journal == nil || unattended {
		return c.origin
	}
	var found atomic.Pointer[origin]
	c.Journal.Note(Note{findOrigin: &found})
	return found.Load()
}
