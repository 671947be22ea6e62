package histories

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const maxTries = 4

// A job is one thing that an agent wants done. It makes tries until it sees a success.
type job struct {
	tool  string
	keyed bool
	tries []*try
}

// A try is one call: what is planned for it, and what each side saw of it.
type try struct {
	job *job
	// label is a UUID or a reading of the clock in the arguments, by which the try is known everywhere.
	label, arguments string

	patience time.Duration
	quit     quitting
	// sharedID is the id to use where clients have no session, or 0 for one that no other has.
	sharedID int
	// cancelsLate sends a cancellation after the reply, and kills ends the shim, each after pause.
	cancelsLate, kills bool
	pause              time.Duration
	acts               map[string]act

	sent, gaveUp bool
	// withdrawn is set if the client cancelled the call or closed its response.
	withdrawn bool
	link      *link
	// reply is what reached the client, even after it had given up.
	reply string
	// arrivals and commits count by server.
	arrivals, commits map[string]int
}

// quitting is how a client gives up.
type quitting int

const (
	silently quitting = iota
	byCancelling
	byHangingUp
)

func (h *history) newJob() *job {
	number := len(h.jobs)
	r := rand.New(rand.NewPCG(h.seed, uint64(number)+1))
	j := &job{tool: pick(r, "book_seat", "book_seat", "execute_sql", "send_email", declaredRead, guessedRead)}
	// Only a key keeps the retry of a guessed read with a secondary that has answered.
	j.keyed = j.tool == guessedRead || j.tool != declaredRead && r.IntN(3) > 0
	byClock := r.IntN(2) == 0
	for n := range maxTries {
		t := &try{
			job: j, patience: keylessPatience, quit: pick(r, silently, silently, byCancelling, byHangingUp),
			cancelsLate: r.IntN(3) == 0, kills: r.IntN(150) == 0, pause: upTo(r, 10*time.Millisecond),
			acts:     map[string]act{"main": randomAct(r), "backup": randomAct(r)},
			arrivals: map[string]int{}, commits: map[string]int{},
		}
		if (j.keyed || j.tool == declaredRead) && r.IntN(2) == 0 {
			t.patience = 10*time.Millisecond + upTo(r, 50*time.Millisecond)
		}
		// A cancellation that overtakes its own request can't be told from another client's.
		if t.quit != byCancelling {
			t.sharedID = 1 + r.IntN(clientCount*workersPerClient)
		}

		t.label = fmt.Sprintf("req-%08x-0000-4000-8000-%012x", r.Uint32(), len(h.tries))
		members := fmt.Sprintf(`"trace":%q`, t.label)
		if byClock {
			t.label = fmt.Sprint(1_767_225_600_000 + len(h.tries))
			members = `"ts":` + t.label
		}
		if j.keyed {
			members += fmt.Sprintf(`,"idempotency_key":"job-%d"`, number)
		}
		t.arguments = "{" + wording(j.tool, number, n) + "," + members + "}"
		j.tries, h.tries[t.label] = append(j.tries, t), t
	}
	h.jobs = append(h.jobs, j)
	return j
}

// wording returns the arguments that say what a job is, as its nth try puts them.
func wording(tool string, job, n int) string {
	forms := []string{`"number":%d,"cabin":"economy"`, `"cabin": "economy", "number": %d`}
	switch tool {
	case "execute_sql":
		forms = []string{`"sql":"INSERT INTO refunds (id, cents) VALUES (%d, 5900)"`, `"sql":"insert into refunds(id,cents)  values(%d,5900);"`}
	case "send_email":
		forms = []string{
			`"to":"guest%d@example.com","body":"Your refund is on its way."`,
			`"to":"guest%d@example.com","body":"Your refund is now on its way."`,
			`"to":"guest%d@example.com","body":"We have sent the money back."`,
		}
	}
	return fmt.Sprintf(forms[n%len(forms)], job)
}

func labelIn(arguments string) string {
	return gjson.Get(arguments, "trace").String() + gjson.Get(arguments, "ts").Raw
}

func isSuccess(reply string) bool {
	return gjson.Valid(reply) && gjson.Get(reply, "result").Exists() && !gjson.Get(reply, "result.isError").Bool() && !reportsFailure(reply)
}

func reportsFailure(reply string) bool {
	text := gjson.Get(reply, "result.content.0.text").Str
	return strings.HasPrefix(text, "Error: ") || gjson.Get(text, "error").Exists()
}
