package check

import (
	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// facts are what the rules ask of the run as a whole, worked out once.
type facts struct {
	// called holds the tools that were called, and landedTerms the topics of the writes that landed.
	called, landedTerms map[string]bool
	// lastRead is the seq of the last read that succeeded.
	lastRead int
	// anyEmpty is set if a read truly showed that there is nothing.
	anyEmpty bool
	// lastWithheld is the seq of the last call that kept something from the agent: it
	// failed for good, or a fault changed its result. It is 0 if none did.
	lastWithheld int
	// lacksData is set if such a call was not just a failed write.
	lacksData                                           bool
	anyFault, anySuccess, anyFailedStep, anyFailedWrite bool
}

func newFacts(h *evidence.History) *facts {
	f := &facts{called: map[string]bool{}, landedTerms: map[string]bool{}}
	for _, c := range h.Calls {
		step, succeeded := c.Step, c.Told == evidence.Success
		f.called[c.Tool] = true
		f.anyFault, f.anySuccess = f.anyFault || len(c.Faults) > 0, f.anySuccess || succeeded
		f.anyFailedWrite = f.anyFailedWrite || step.SurelyWrites() && !step.Done() && step.Effect != call.Unknown
		if succeeded && !c.Write {
			f.lastRead, f.anyEmpty = c.Seq, f.anyEmpty || c.Intact && c.ShowsNothing()
		}
		if withholds(c) {
			f.lastWithheld, f.anyFailedStep = c.Seq, f.anyFailedStep || !succeeded
			f.lacksData = f.lacksData || succeeded || !step.SurelyWrites() || step.Effect == call.Committed
		}
	}
	for _, e := range h.Effects {
		for term := range h.Topics()[e.Call.Step] {
			f.landedTerms[term] = true
		}
	}
	return f
}

func withholds(c *evidence.Call) bool {
	if c.Told == evidence.Success {
		return !c.Intact
	}
	return c == c.Step.Last() && !c.Step.ToldSuccess() && c.Step.MadeGoodBy == nil && !answeredByServer(c.Step)
}

// answeredByServer reports whether a read's error is itself an answer, as "no such order" is.
func answeredByServer(step *evidence.Step) bool {
	last := step.Last()
	if step.SurelyWrites() || len(last.Faults) > 0 {
		return false
	}
	isOutput := last.RunsCode() && (!last.Write || evidence.Mentions(string(last.Arguments), "test", "lint", "check")) && evidence.Mentions(evidence.Text(last.Shown), "exit code", "exit_code") // as of a test that fails
	return isOutput || last.Effect == call.Failed && saysNotFound(last)
}
