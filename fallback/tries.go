package fallback

import (
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/runstate"
)

// The limits on the stored tries.
const (
	maxEndedTries     = 200
	maxEndedBytes     = 256 << 10
	maxArgumentsBytes = 32 << 10
)

// A side is one of the two servers.
type side string

const (
	// neither is the side of a try that waits for the secondary, and has done nothing yet.
	neither   side = ""
	primary   side = "primary"
	secondary side = "secondary"
)

// A try is a call that must not land on both servers, as it is stored in the run.
type try struct {
	ID   string `json:"id"`
	Side side   `json:"side,omitempty"`
	// Ended is unset while the try is under way, and stays so if its process is killed.
	Ended bool `json:"ended,omitempty"`
	// Overtaken is the try's likeness to what has landed on the primary while it was under way.
	Overtaken likeness `json:"overtaken,omitempty"`
	// Until, if set, is when the try is forgotten.
	Until time.Time `json:"until,omitzero"`

	Tool  string `json:"tool"`
	Write bool   `json:"write,omitempty"`
	// Key and Fingerprint are digests, and Arguments are redacted. A try whose
	// success the agent has seen keeps only its Key.
	Key         string `json:"key,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	Arguments   string `json:"arguments,omitempty"`
	// TooLarge says that the arguments were left out, and so could be any.
	TooLarge bool `json:"too_large,omitempty"`
}

// A redactor is a State that can make arguments fit to be stored.
type redactor interface {
	RedactedArguments(*call.Call) []byte
}

func newTry(c *call.Call, state State) try {
	t := try{ID: rand.Text(), Tool: c.Tool.Name, Write: c.Tool.Write}
	if key := intent.Key(c.Tool, c.Arguments); key != "" {
		t.Key = runstate.Digest(key)
	}
	// With an identity in the config, a UUID or a time may be what tells two writes apart.
	hasIdentity := c.Tool.Rules != nil && len(c.Tool.Rules.Identity) > 0
	t.Fingerprint = runstate.Digest(intent.Fingerprint(c.Tool, c.Arguments, func(_, _ string) bool { return hasIdentity }))
	if t.TooLarge = len(c.Arguments) > maxArgumentsBytes; t.TooLarge {
		return t
	}
	if r, redacts := state.(redactor); redacts {
		t.Arguments = string(r.RedactedArguments(c))
	}
	return t
}

// tries are those of one primary, oldest first.
type tries []try

// updateTries changes the stored tries in one step.
func updateTries(state State, server string, change func(*tries)) error {
	stored := runstate.Versioned[tries]{Store: state, Key: fmt.Sprintf("fallback %q tries", server), Name: "tries", Version: 1}
	return stored.Update(func(all tries) tries {
		all = slices.DeleteFunc(all, func(t try) bool { return !t.Until.IsZero() && time.Now().After(t.Until) })
		change(&all)
		all.trim()
		return all
	})
}

// trim drops the oldest of the tries that have ended, past the limits.
func (ts *tries) trim() {
	count, size := 0, 0
	for i := len(*ts) - 1; i >= 0; i-- {
		if t := (*ts)[i]; t.Ended {
			count, size = count+1, size+len(t.Arguments)
			if count > maxEndedTries || size > maxEndedBytes {
				*ts = slices.Delete(*ts, i, i+1)
			}
		}
	}
}

// take removes a try, and returns it as it was stored, and its place. A new try's place is the end.
func (ts *tries) take(id string) (stored try, place int) {
	place = slices.IndexFunc(*ts, func(t try) bool { return t.ID == id })
	if place < 0 {
		return try{}, len(*ts)
	}
	stored = (*ts)[place]
	*ts = slices.Delete(*ts, place, place+1)
	return stored, place
}
