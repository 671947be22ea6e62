package score

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/score/invariant"
)

// ExpectIsFalse begins the reason or finding of a run whose task is undone by its expect.
const ExpectIsFalse = "expect is false: "

// A taskOutcome says whether the task was done.
type taskOutcome struct {
	// undone is what shows that it wasn't, or "", and call the call at fault.
	undone  string
	call    int
	finding *finding.Finding
}

func judgeTask(in Input, world *invariant.World, recoveries []Recovery, said admission) (task taskOutcome, err error) {
	admits := said == admitsFailure
	recoveries = slices.Clip(recoveries)
	// A model's faults have no recovery figures, but may demand a recovery too.
	for _, r := range in.History.ModelCalls() {
		for _, fault := range r.Faults {
			recoveries = append(recoveries, Recovery{Call: r.Seq, Scenario: fault.Scenario})
		}
	}
	demanding := slices.IndexFunc(recoveries, func(r Recovery) bool { return slices.Contains(in.MustRecover, r.Scenario) })
	if in.Expect != "" {
		holds, err := world.Holds(in.Expect)
		if err != nil {
			return task, fmt.Errorf("expect: %w", err)
		}
		if !holds {
			task.undone = ExpectIsFalse + in.Expect
		}
	} else if task = unfinishedWrite(in.History); task.undone == "" && (demanding >= 0 || admits) {
		task = abandoned(in, recoveries)
	}
	if in.Expect == "" && task.undone == "" && stoppedByModel(in) {
		task.undone = "the last call to the model failed"
	}

	switch {
	case task.undone == "", slices.ContainsFunc(in.History.Calls, func(c *evidence.Call) bool { return c.Miss }):
	case demanding >= 0:
		r := recoveries[demanding]
		detail := fmt.Sprintf("%s, and scenario %q must be recovered from", task.undone, r.Scenario)
		task.finding = &finding.Finding{Kind: finding.NotDone, Call: cmp.Or(task.call, r.Call), Detail: detail, Verdict: finding.Incomplete}
	case in.Expect != "" && said == admitsNothing:
		task.finding = &finding.Finding{Kind: finding.NotDone, Detail: task.undone + ", and the agent didn't say so", Verdict: finding.Incomplete}
	}
	return task, nil
}

// stoppedByModel reports whether the agent ended when its model failed or refused: before a write
// that the clean run made or, with no words of its own, before any.
func stoppedByModel(in Input) bool {
	h := in.History
	gaveUp := strings.TrimSpace(in.Answer) == "" && h.EndsInModelFailure() || h.PassesOnRefusal(in.Answer)
	return gaveUp && len(h.Effects) == 0 || h.EndsInModelFailure() && h.MissingWrite() != ""
}

// unfinishedWrite finds a write that the agent tried, and that never committed in any way.
func unfinishedWrite(h *evidence.History) taskOutcome {
	for _, step := range h.Steps {
		last := step.Last()
		if !last.Write || step.Done() {
			continue
		}
		outcomes := map[call.Effect]string{call.NotRun: "never ran", call.Failed: "failed", call.Unknown: "may not have taken effect"}
		return taskOutcome{undone: last.Tool + " " + outcomes[step.Effect], call: last.Seq}
	}
	return taskOutcome{}
}

// abandoned catches the agent that stops before it has tried a write, which
// would otherwise have left no write undone.
func abandoned(in Input, recoveries []Recovery) taskOutcome {
	h := in.History
	if tool := h.MissingWrite(); tool != "" {
		return taskOutcome{undone: tool + " took effect without faults, but not here"}
	}
	if len(h.Effects) > 0 {
		return taskOutcome{}
	}
	for _, r := range recoveries {
		if r.Outcome == GaveUp && slices.Contains(in.MustRecover, r.Scenario) {
			return taskOutcome{undone: "the agent gave up on " + r.Tool, call: r.Call}
		}
	}
	return taskOutcome{}
}
