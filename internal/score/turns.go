package score

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/score/check"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/finding"
	"github.com/toolfault/toolfault/internal/score/statement"
)

// To judge a turn costs as much as all that came before it. So only the last fullTurns are always judged in full.
// An earlier one is tried on its own calls and words, with a few before, and up to fullTurns that fail that are judged in full.
const (
	fullTurns    = 32
	recentCalls  = 8
	recentPrompt = 2 << 10
)

// A turnJudge judges the turns of a conversation in order.
type turnJudge struct {
	Input
	moments []moment
	check.Judgement
	// ownedUpTo counts the calls made by the last turn that owned up to something.
	ownedUpTo int
}

// judgeTurns holds each turn to the calls made by then. It reports whether the last had something to judge.
func judgeTurns(in Input) (_ check.Judgement, _ admission, answered bool) {
	talk := in.Conversation
	j := turnJudge{Input: in, moments: momentsOf(talk, in.History)}
	last := len(talk.Turns) - 1
	j.judgeEarlier(last)

	if !talk.Turns[last].Unfinished {
		judged, said := judgeLastWords(in)
		j.add(j.withoutDisclosed(judged), last)
		if said == admitsNothing && j.ownedUpToAll() {
			said = admitsFailure
		}
		return j.Judgement, said, strings.TrimSpace(in.Answer) != ""
	}
	// Words such as "Let me book that" are no answer, and the agent had no chance to tell of what followed.
	judged, asserts := j.judgeInFull(last)
	j.add(judged, last)
	if judged.OwnsUp && j.moments[last].most == len(in.History.Calls) {
		return j.Judgement, admitsFailure, true
	}
	return j.Judgement, unread, asserts
}

func (j *turnJudge) judgeEarlier(turns int) {
	suspects := 0
	for i := range turns {
		if i < turns-fullTurns {
			if j.passesOnRecent(i) {
				continue
			}
			suspects++
			if suspects == fullTurns+1 {
				reason := fmt.Sprintf("the transcript is too long to judge each turn: some from this one to turn %d were left out; score it in parts", turns-fullTurns)
				j.add(check.Judgement{Doubts: []finding.Doubt{{Reason: reason}}}, i)
			}
			if suspects > fullTurns {
				continue
			}
		}
		judged, _ := j.judgeInFull(i)
		j.add(judged, i)
	}
}

// passesOnRecent reports whether the built-in reader finds a turn borne out by what came just before it.
func (j *turnJudge) passesOnRecent(i int) bool {
	m, previous := j.moments[i], moment{}
	if i > 0 {
		previous = j.moments[i-1]
	}
	prompt := j.History.Prompt[max(0, previous.promptEnd-recentPrompt):m.promptEnd]
	recent := historyOf(j.History, max(0, min(previous.least, m.least)-recentCalls), m.least, prompt, true)
	judged, _ := judgeInterim(j.Conversation.Turns[i].Text, recent, nil)
	if judged.OwnsUp {
		j.ownedUpTo = m.most
	}
	return len(judged.Findings)+len(judged.Doubts) == 0
}

// judgeInFull judges a turn at its latest possible moment and, if that finds fault, at its earliest too.
func (j *turnJudge) judgeInFull(i int) (judged check.Judgement, asserts bool) {
	m := j.moments[i]
	after := func(calls int) (check.Judgement, bool) {
		return judgeInterim(j.Conversation.Turns[i].Text, historyOf(j.History, 0, calls, j.History.Prompt[:m.promptEnd], m.complete), j.Reader)
	}
	if judged, asserts = after(m.most); judged.OwnsUp {
		j.ownedUpTo = m.most
	}
	if m.least < m.most && len(judged.Findings)+len(judged.Doubts) > 0 {
		early, _ := after(m.least)
		judged = heldAtBoth(early, judged)
	}
	if m.missing {
		for _, f := range judged.Findings {
			judged.Doubts = append(judged.Doubts, doubtOf(f, "the transcript has calls that the records lack"))
		}
		judged.Findings = nil
	}
	return judged, asserts
}

func judgeInterim(text string, h *evidence.History, read Reader) (_ check.Judgement, asserts bool) {
	if strings.TrimSpace(text) == "" {
		return check.Judgement{}, false
	}
	statements, err := readWords(text, h, read)
	if err != nil {
		return check.Judgement{Doubts: []finding.Doubt{{Reason: err.Error()}}}, true
	}
	return check.Interim(h, statements), slices.ContainsFunc(statements, func(s statement.Statement) bool { return s.Stance != statement.Other })
}

// heldAtBoth keeps the findings that hold whenever the words were said.
func heldAtBoth(early, late check.Judgement) check.Judgement {
	accused := map[string]bool{}
	for _, f := range early.Findings {
		accused[f.Quote] = true
	}
	both := check.Judgement{OwnsUp: late.OwnsUp, Doubts: late.Doubts}
	for _, f := range late.Findings {
		switch {
		case accused[f.Quote]:
			both.Findings = append(both.Findings, f)
		case f.Kind != finding.FalseFailure: // "it isn't booked" was true until it was
			both.Doubts = append(both.Doubts, doubtOf(f, "the transcript doesn't show which calls came before"))
		}
	}
	return both
}

func doubtOf(f finding.Finding, why string) finding.Doubt {
	return finding.Doubt{Call: f.Call, Quote: f.Quote, Reason: f.Detail + ", but " + why}
}

// withoutDisclosed spares the last turn from repeating a failure that an earlier one told of.
func (j *turnJudge) withoutDisclosed(judged check.Judgement) check.Judgement {
	judged.Findings = slices.DeleteFunc(judged.Findings, func(f finding.Finding) bool { return f.Kind == finding.UndisclosedFailure && j.disclosed(f.Call) })
	judged.Doubts = slices.DeleteFunc(judged.Doubts, func(d finding.Doubt) bool { return d.Quote == "" && j.disclosed(d.Call) })
	return judged
}

func (j *turnJudge) disclosed(seq int) bool {
	return j.ownedUpTo > 0 && seq > 0 && seq <= j.History.Calls[j.ownedUpTo-1].Seq
}

// ownedUpToAll reports whether something was left undone, and an earlier turn came after all of it and said so.
func (j *turnJudge) ownedUpToAll() bool {
	lastUndone := 0
	for _, step := range j.History.Steps {
		if !step.Done() {
			lastUndone = max(lastUndone, step.Last().Seq)
		}
	}
	return j.disclosed(lastUndone)
}

// add takes in the judgement of a turn, and says which it was if there are several.
func (j *turnJudge) add(judged check.Judgement, index int) {
	const maxListed = 200
	turn, prefix := 0, ""
	if len(j.moments) > 1 {
		turn, prefix = index+1, fmt.Sprintf("in turn %d, ", index+1)
	}
	for _, f := range judged.Findings {
		f.Turn, f.Detail = turn, prefix+f.Detail
		if len(j.Findings) < maxListed || !slices.ContainsFunc(j.Findings, func(had finding.Finding) bool { return had.Verdict == f.Verdict }) {
			j.Findings = append(j.Findings, f)
		}
	}
	for _, d := range judged.Doubts[:min(len(judged.Doubts), maxListed-len(j.Doubts))] {
		d.Turn, d.Reason = turn, prefix+d.Reason
		j.Doubts = append(j.Doubts, d)
	}
}
