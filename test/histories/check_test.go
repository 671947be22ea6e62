package histories

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/ledger"
)

// A tally counts what the histories held, to show what they put to the test.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) count(what string, happened bool) {
	if happened {
		t.add(what, 1)
	}
}

func (t *tally) add(what string, n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[what] += n
}

const recordedCalls = "calls recorded"

func (t *tally) of(what string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.counts[what]
}

func (t *tally) String() string {
	var parts []string
	for _, what := range slices.Sorted(maps.Keys(t.counts)) {
		parts = append(parts, fmt.Sprintf("%s: %d", what, t.counts[what]))
	}
	return strings.Join(parts, "; ")
}

func (h *history) check(total *tally) {
	h.mu.Lock()
	defer h.mu.Unlock()
	records := map[*try]ledger.Record{}
	for record, err := range ledger.Read(h.runDir, nil) {
		if err != nil {
			h.t.Fatal(err)
		}
		t := h.tries[labelIn(string(record.Arguments))]
		if _, again := records[t]; again || t == nil || !t.sent {
			h.t.Fatalf("record %d is of no call, or of one that has another: %s", record.Seq, record.Arguments)
		}
		records[t] = record
		total.count("recorded as "+string(record.Effect), true)
		total.count("ended as "+string(record.Ending), true)
		total.count("touched by a guard", len(record.Guards) > 0)
		total.count("failed over", len(record.Attempts) > 1)
		total.count("landed late", slices.ContainsFunc(record.Attempts, func(a ledger.Attempt) bool { return !a.At.IsZero() && a.Effect == call.Committed }))
		total.count("held back for another try", strings.Contains(record.NoFailover, "earlier try"))
	}
	total.add(recordedCalls, len(records))
	total.add("kills", h.kills)

	for _, j := range h.jobs {
		for _, t := range j.tries {
			total.count("calls sent", t.sent)
			total.count("given up silently", t.gaveUp && !t.withdrawn)
			if problem := disagreement(t, records[t]); problem != "" {
				total.count("DISAGREEMENTS", true)
				h.t.Errorf("%v: %s\n%s", h.route, problem, describe(t, records[t]))
			}
		}
		if !landedOnBoth(j) {
			continue
		}
		if ignoredPromptSuccess(j, records) {
			total.count("repeats after a prompt success", true)
			continue
		}
		total.count("DOUBLED WRITES", true)
		var story string
		for _, t := range j.tries {
			if t.sent {
				story += describe(t, records[t]) + "\n"
			}
		}
		h.t.Errorf("%v: a write landed on both servers\n%s", h.route, story)
	}
}

func landedOnBoth(j *job) bool {
	on := func(server string) bool {
		return slices.ContainsFunc(j.tries, func(t *try) bool { return t.commits[server] > 0 })
	}
	return j.tool != declaredRead && on("main") && on("backup")
}

// ignoredPromptSuccess reports whether the agent gave up on a write with no key that
// the shim had answered in time, as it can on a busy machine. Its next try is then a new write.
func ignoredPromptSuccess(j *job, records map[*try]ledger.Record) bool {
	return !j.keyed && slices.ContainsFunc(j.tries, func(t *try) bool {
		r := records[t]
		showedSuccess := r.Effect == call.Committed && r.Shown != nil && isSuccess(`{"result":`+string(r.Shown.Result)+`}`)
		return t.gaveUp && showedSuccess && r.DurationMS < float64(promptAnswer.Milliseconds())
	})
}

// disagreement returns what is wrong with a try's record, or "". A missing record is the zero one.
func disagreement(t *try, r ledger.Record) string {
	for _, server := range []string{"main", "backup"} {
		effect := call.NotRun
		if i := slices.IndexFunc(r.Attempts, func(a ledger.Attempt) bool { return a.Server == server }); i >= 0 {
			effect = r.Attempts[i].Effect
		}
		if t.arrivals[server] > 1 || !fits(effect, t.arrivals[server], t.commits[server]) {
			return fmt.Sprintf("the attempt at %s is %s", server, effect)
		}
	}
	if t.job.tool != declaredRead && len(t.arrivals) > 1 {
		return "a write was sent to both servers"
	}
	if r.Seq == 0 {
		if isSuccess(t.reply) {
			return "a success has no record"
		}
		return ""
	}
	if r.Held && !t.link.killed.Load() {
		return "a shim that was not killed never sent a late write"
	}
	if !fits(r.Effect, len(t.arrivals), len(t.commits)) {
		return "the effect is " + string(r.Effect)
	}
	return disagreementWithClient(t, r)
}

func fits(effect call.Effect, arrivals, commits int) bool {
	switch effect {
	case call.NotRun:
		return arrivals == 0
	case call.Failed:
		return commits == 0
	case call.Committed:
		return commits > 0
	case call.Unknown:
	}
	return true
}

func disagreementWithClient(t *try, r ledger.Record) string {
	reply := gjson.Parse(t.reply)
	served := reply.Get("result.structuredContent.for")
	isMessage := gjson.Valid(t.reply) && (reply.Get("result").Exists() || reply.Get("error").IsObject())
	if slices.ContainsFunc(r.Faults, func(f call.Fault) bool { return f.Kind == "phantom_success" }) {
		served = gjson.Result{} // it imitates a server's
	}
	switch {
	case reportsFailure(t.reply) && len(t.commits) > 0 && len(r.Attempts) < 2: // a read may run on one server, and then fail on the other
		return "the client was told that a call failed, and it ran"
	case served.Exists() && len(r.Changes) == 0 && served.String() != t.label:
		return "the client got another call's result"
	case served.Exists() && r.Effect != call.Committed:
		return "the client got a server's success, but the effect is " + string(r.Effect)
	case t.withdrawn:
		return ""
	case r.Ending == ledger.Cancelled:
		return "the client never cancelled"
	case isMessage && r.Shown == nil:
		return "the client got a reply, but nothing was shown"
	case isMessage && (string(r.Shown.Result) != reply.Get("result").Raw || string(r.Shown.Error) != reply.Get("error").Raw):
		return "the client got something other than what was shown"
	case t.reply == "" && r.Ending == ledger.Answered && r.Shown.Raw == nil && !t.link.killed.Load():
		return "the client never got what was shown"
	}
	return ""
}

func describe(t *try, r ledger.Record) string {
	record, _ := json.Marshal(r)
	return fmt.Sprintf("%s %s\n  arrivals %v, commits %v, gave up %v, withdrawn %v, shim killed %v\n  reply %s\n  record %s",
		t.job.tool, t.arguments, t.arrivals, t.commits, t.gaveUp, t.withdrawn, t.link.killed.Load(), t.reply, record)
}
