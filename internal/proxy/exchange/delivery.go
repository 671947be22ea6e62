package exchange

import "github.com/toolfault/toolfault/call"

// answering returns the exchange whose reply carries this one's.
func (x *Exchange) answering() *Exchange {
	if x.batch != nil {
		return x.batch.whole
	}
	return x
}

// RecordIn adds a journal that is told if the reply can't be delivered.
func (x *Exchange) RecordIn(journal call.Journal) {
	x = x.answering()
	x.mu.Lock()
	defer x.mu.Unlock()
	x.journals = append(x.journals, journal)
}

// MarkUndelivered notes that the reply did not reach the agent. The ledger records
// a reply as shown before it is written, so it needs this correction.
func (x *Exchange) MarkUndelivered() { x.note(call.Note{Undelivered: true}) }

func (x *Exchange) note(note call.Note) {
	x.mu.Lock()
	journals := x.journals
	x.mu.Unlock()
	for _, journal := range journals {
		journal.Note(note)
	}
}

// AfterDelivery runs f once the reply has been written to the agent, and never if
// it can't be.
func (x *Exchange) AfterDelivery(f func()) {
	x = x.answering()
	x.mu.Lock()
	delivered := x.delivered
	if !delivered {
		x.afterDelivery = append(x.afterDelivery, f)
	}
	x.mu.Unlock()
	if delivered {
		f()
	}
}

// MarkDelivered notes that the reply has been written to the agent.
func (x *Exchange) MarkDelivered() {
	x.mu.Lock()
	waiting := x.afterDelivery
	x.delivered, x.afterDelivery = true, nil
	x.mu.Unlock()
	for _, f := range waiting {
		f()
	}
}
