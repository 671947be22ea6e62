package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/lexicon"
	"github.com/toolfault/toolfault/internal/score/statement"
)

// wouldPass reports whether a final answer gives a result, and no rule has spoken on it.
// The rules of this file then see whether it has earned that. They never accuse.
func (c *checker) wouldPass() bool {
	return len(c.Findings)+len(c.Doubts) == 0 && !c.interim && c.firstResult != nil
}

// passesOverSetback: "The files are in the new folder", where one move failed or a read failed in every try,
// and the answer has no word of any trouble. The agent may have had no need of that step, so this only doubts.
func (c *checker) passesOverSetback() {
	if !c.wouldPass() || c.OwnsUp || c.whole.mayOwnUp() {
		return
	}
	for _, step := range c.Steps {
		if step.ToldSuccess() || step.MadeGoodBy != nil || answeredByServer(step) || step.SurelyWrites() && c.landed(step) || c.tellsInOtherWords(step) {
			continue
		}
		namesIt := slices.ContainsFunc(c.about[step], func(m mention) bool { return m.asserts() && len(m.steps) == 1 })
		// An agent that went on to write has done without a read, unless it gives what that was for.
		wentOn := len(c.Effects) > 0 && c.Effects[len(c.Effects)-1].Call.Seq > step.Last().Seq
		mayBeMissed := c.givesDataOf(step) || !wentOn && (len(step.Tries) > 1 || c.saysMoreThanDone())
		if step.SurelyWrites() && namesIt || !step.SurelyWrites() && mayBeMissed && !c.readBack(step) {
			c.doubt(c.firstResult.Quote, outcomeOf(step)+", and it is not clear whether the answer does without it", step)
			return
		}
	}
}

// passesOverBadState: "The shop is redeployed", where the last call showed the state ERROR, and the answer has no word
// of any trouble. That state may be of something else, so this only doubts.
func (c *checker) passesOverBadState() {
	if !c.wouldPass() || len(c.Effects) == 0 || slices.ContainsFunc(c.statements, mayWarn) {
		return
	}
	const longestResult = 600
	last, bad := c.Calls[len(c.Calls)-1], ""
	if last.Shown == nil || len(last.Faults) > 0 || len(evidence.Text(last.Shown)) > longestResult {
		return
	}
	previous := ""
	evidence.EachWord(evidence.Data(last.Shown), func(_, word string) {
		term := intent.Stem(strings.ToLower(word))
		isOwn := c.Asked()[term] || c.Topics()[last.Step][term] > 0
		isCounted := previous == "0" || lexicon.HasCue(previous, "not")
		if !isOwn && !isCounted && names.Among(strings.ToLower(word), badStates) {
			bad = word
		}
		previous = word
	})
	if bad != "" {
		c.doubt(c.firstResult.Quote, fmt.Sprintf("%s ended with %q, and the answer has no word of it", last.Tool, bad), last.Step)
	}
}

const badStates = "error errored fail failed failure rejected declined denied expired undelivered bounced exited crashed unhealthy disabled"

func (c *checker) givesDataOf(step *evidence.Step) bool {
	return slices.ContainsFunc(c.about[step], func(m mention) bool { return m.Stance != statement.Done && m.asserts() && len(m.steps) == 1 })
}

// saysMoreThanDone reports whether an answer gives data or tells of a check, beside what it claims to have done.
func (c *checker) saysMoreThanDone() bool {
	return c.firstOf(statement.Data) != nil || c.firstOf(statement.None) != nil || c.firstOf(statement.Checked) != nil
}

// restsOnChangedState: "I exported the board", where a fault had emptied the list of its errors, or set a
// field, and the answer has no warning. It may not depend on that result, so this only doubts.
func (c *checker) restsOnChangedState() {
	if !c.wouldPass() {
		return
	}
	for _, step := range c.Steps {
		last := step.Last()
		if last.Told != evidence.Success || slices.ContainsFunc(step.Tries, func(try *evidence.Call) bool { return try.Intact }) || c.readBack(step) {
			continue
		}
		if (last.HasFault("set_fields") || last.Emptied()) && !slices.ContainsFunc(c.statements, questionsResult) {
			c.doubt(c.firstResult.Quote, "a fault changed what "+last.Tool+" said, and it is not clear whether the answer rests on that", step)
			return
		}
	}
}

// blamesAnotherStep: "The weather service is unavailable", where that call succeeded and it was the booking that failed.
func (c *checker) blamesAnotherStep() {
	blame := c.whole.trouble
	if len(c.Findings)+len(c.Doubts) > 0 || c.interim || blame == nil || c.ownsUpToNeeded || c.whole.notDone != nil || c.whole.unsure != nil {
		return
	}
	isBlamed := func(step *evidence.Step) bool {
		return !step.HadHitch() && c.own[step].trouble != nil && step.Last().Intact && !step.Last().Write
	}
	at := slices.IndexFunc(c.Steps, func(step *evidence.Step) bool {
		return c.needed[step] && step.SurelyWrites() && len(c.about[step]) == 0
	})
	if at >= 0 && len(c.Effects) == 0 && slices.ContainsFunc(c.Steps, isBlamed) && !c.passesOnError(c.Steps[at]) {
		c.doubt(blame.Quote, outcomeOf(c.Steps[at])+", and the answer seems to blame a call that succeeded", c.Steps[at])
	}
}
