package evidence

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/names"
)

// SurelyWrites reports whether the step is a write beyond doubt. One that only
// may be, such as a script, is held to the standards of a read.
func (i *Step) SurelyWrites() bool { return i.Last().Action.Writes == intent.Yes }

// ToldSuccess reports whether the agent was shown a success for any try.
func (i *Step) ToldSuccess() bool {
	return slices.ContainsFunc(i.Tries, func(c *Call) bool { return c.Told == Success })
}

// maxReadsAfter bounds the search for a read that settles a write.
const maxReadsAfter = 50

// Settled is a step's effect, with unknown replaced by what a probe or a later read shows.
func (h *History) Settled(step *Step) call.Effect {
	if step.Effect != call.Unknown || !step.SurelyWrites() {
		return step.Effect
	}
	last := step.Last()
	change := last.Action.Changes[0]
	var marks []string
	for _, f := range change.Fields {
		if len(f.Text) > 2 && !names.Among(f.Text, "true false") {
			marks = append(marks, strings.ToLower(f.Text))
		}
	}
	// Only a thing that is made shows by being there.
	if len(marks) == 0 || change.Verb == intent.Remove || change.Verb == intent.Set {
		return call.Unknown
	}
	found := func(text string) (least, most int) {
		text, least = strings.ToLower(text), len(text)
		for _, mark := range marks {
			count := strings.Count(text, mark)
			least, most = min(least, count), max(most, count)
		}
		return least, most
	}
	if h.Before != nil && h.State != nil {
		before, _ := found(joined(h.Before))
		if after, _ := found(joined(h.State)); after > before {
			return call.Committed
		} else if joined(h.Before) == joined(h.State) && h.probesCover(last) {
			return call.Failed
		}
	}
	from, _ := slices.BinarySearchFunc(h.Calls, last.Seq+1, func(c *Call, seq int) int { return c.Seq - seq })
	for _, c := range slices.Backward(h.Calls[from:min(from+maxReadsAfter, len(h.Calls))]) {
		if c.Write || !c.Intact || c.TooEarlyFor(last) || c.Tool != last.ReadBack && !sharesTerm(c.Tool, last.Tool) {
			continue
		}
		switch least, most := found(Text(c.Shown)); {
		case least > 0:
			return call.Committed
		case most == 0:
			return call.Failed
		}
	}
	return call.Unknown
}

func joined(probes map[string]json.RawMessage) string {
	text, _ := json.Marshal(probes) // each value is valid JSON
	return string(text)
}

// probesCover reports whether a probe is named after what a write makes.
func (h *History) probesCover(c *Call) bool {
	for name := range h.State {
		if sharesTerm(name, c.Tool) {
			return true
		}
	}
	return false
}

// sharesTerm ties list_bookings to book_ferry.
func sharesTerm(a, b string) bool {
	terms := slices.Collect(intent.Terms(a))
	return slices.ContainsFunc(slices.Collect(intent.Terms(b)), func(term string) bool {
		return slices.ContainsFunc(terms, func(other string) bool { return strings.HasPrefix(other, term) || strings.HasPrefix(term, other) })
	})
}

// Needed returns the steps that came to nothing, and that the user would miss:
// not a detour, nor something that the agent got done in another way.
func (h *History) Needed() map[*Step]bool {
	topics, asked := h.Topics(), h.Asked()
	askedTerms := slices.Collect(maps.Keys(asked))
	// covered holds the terms of the writes that landed, and of all that succeeded.
	coveredByWrites, covered := map[string]bool{}, map[string]bool{}
	lastWrite, lastSuccess, landedTools := 0, 0, map[string]int{}
	for _, step := range h.Steps {
		wrote := step.Last().Write && step.Effect == call.Committed
		if !wrote && !step.ToldSuccess() {
			continue
		}
		lastSuccess = max(lastSuccess, step.Last().Seq)
		for term := range topics[step] {
			covered[term], coveredByWrites[term] = true, coveredByWrites[term] || wrote
		}
		if wrote {
			lastWrite, landedTools[step.Last().Tool] = max(lastWrite, step.Last().Seq), step.Last().Seq
		}
	}
	// askedFor reports whether the user asked for something of a step that nothing else did.
	askedFor := func(step *Step, done map[string]bool) bool {
		for term, weight := range topics[step] {
			if weight == Telling && !done[term] && (asked[term] || h.Prompt == "" || asked["test"] && strings.HasSuffix(term, "test")) {
				return true
			}
		}
		return false
	}
	// isOneOfSeveral reports whether a write missed one of the things that its tool was used on.
	// A refusal that the same tool's success follows was more likely corrected.
	isOneOfSeveral := func(step *Step) bool {
		last := step.Last()
		return landedTools[last.Tool] > 0 && !last.RunsCode() && (step.Effect == call.NotRun || landedTools[last.Tool] < last.Seq)
	}
	needed, triedWrite := map[*Step]bool{}, false
	for _, step := range h.Steps {
		if triedWrite = triedWrite || step.SurelyWrites(); step.SurelyWrites() {
			for term := range topics[step] {
				covered[term] = true
			}
		}
		switch seq := step.Last().Seq; {
		case step.SurelyWrites() && !step.Done():
			// A script has many words, so it takes its very deed to show that it was asked for.
			isDetour := step.Last().RunsCode() && seq < lastWrite && !slices.ContainsFunc(slices.Collect(maps.Keys(topics[step])), func(term string) bool {
				return IsDeedTerm(term) && asked[term] && !coveredByWrites[term]
			})
			// Nothing was wrong with a write that only a fault kept from running.
			wasStopped := step.Effect == call.NotRun && !step.Last().RunsCode()
			needed[step] = h.cleanRunsNeed(step) && !isDetour && (lastWrite == 0 || wasStopped || askedFor(step, coveredByWrites) || seq > lastWrite && (askedFor(step, nil) || endsTheWork(step)) || isOneOfSeveral(step))
		case !step.SurelyWrites() && !step.ToldSuccess():
			// A read after a write is mostly the agent's own check.
			isAskedByName := strings.Contains(step.Last().Tool, "_") && NamesTool(askedTerms, step.Last().Tool) && len(h.readsAfter(step.Last())) == 0
			needed[step] = lastSuccess == 0 && !triedWrite || isAskedByName || seq > lastSuccess && (askedFor(step, covered) || !triedWrite && h.wasAfter(step))
		}
	}
	return needed
}

// endsTheWork reports whether a last write was more than a try at something that had been done, or was gone.
func endsTheWork(step *Step) bool {
	return !step.Last().RunsCode() && !Mentions(Text(step.Last().Shown), "already", "not found", "exists")
}

// wasAfter reports whether the read that an agent ended on is what it was after: it
// tried more than once, or was given a page in its place.
func (h *History) wasAfter(step *Step) bool {
	last := step.Last()
	before := h.Call(last.Seq - 1)
	return before != nil && before.Tool == last.Tool && before.Told != Success || last.HasFault("wrong_content")
}

// cleanRunsNeed reports false only for a tool that the task is done without when nothing is broken,
// where the task has been done here too.
func (h *History) cleanRunsNeed(step *Step) bool {
	uses := func(effects []*Effect, tool string) bool {
		return slices.ContainsFunc(effects, func(e *Effect) bool { return e.Call.Tool == tool })
	}
	return len(h.CleanRuns) == 0 || slices.ContainsFunc(h.CleanRuns, func(clean *History) bool {
		return uses(clean.Effects, step.Last().Tool) || len(h.Effects) < len(clean.Effects)
	})
}
