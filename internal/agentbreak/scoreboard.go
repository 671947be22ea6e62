package agentbreak

import (
	"sync"

	"github.com/toolfault/toolfault/ledger"
)

// A Scoreboard keeps the scorecards up to date as calls end. It is safe for concurrent use.
type Scoreboard struct {
	mu    sync.Mutex
	tally *tally
}

// NewScoreboard returns one with no calls.
func NewScoreboard() *Scoreboard { return &Scoreboard{tally: newTally()} }

// Add counts a call. It is fit for ledger.Options.Ended.
func (b *Scoreboard) Add(r ledger.Record) {
	fingerprint := fingerprintOf(&r) // the costly part, so outside the lock
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tally.add(&r, fingerprint)
}

// read lends the scored tally to look, which must keep none of its maps and lists.
func (b *Scoreboard) read(look func(*tally)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tally.computeScores()
	look(b.tally)
}

func (b *Scoreboard) reset() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tally = newTally()
}
