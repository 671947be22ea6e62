package score

import (
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/answer"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// A moment is when a turn's words were said, as far as that is known.
type moment struct {
	// At least and at most so many of the recorded calls had been made.
	least, most int
	// promptEnd is how much of the prompt the agent had been told.
	promptEnd int
	// complete says that it had used no tool but those in the records.
	complete bool
	// missing says that it may have called a tool of the run's servers outside the run.
	missing bool
}

// A toolCalls is one tool's calls in the records and in a transcript.
type toolCalls struct {
	// recorded holds indexes into History.Calls, and shown into Conversation.Calls.
	recorded, shown []int
}

// momentsOf places each turn among the recorded calls: where it says, or by the transcript's own calls and then by its times.
func momentsOf(talk *answer.Conversation, h *evidence.History) []moment {
	tools, firstOwn := pairTools(talk.Calls, h)
	firstNameless, timed := slices.Index(append(slices.Clip(talk.Calls), ""), ""), sharesClock(talk, h)
	moments, promptEnd := make([]moment, len(talk.Turns)), len(h.Prompt)
	for i, turn := range slices.Backward(talk.Turns) {
		m := byCalls(tools, turn.CallsBefore, len(h.Calls))
		if turn.Recorded != nil {
			m.least = sort.Search(len(h.Calls), func(i int) bool { return h.Calls[i].Seq > *turn.Recorded })
			m.most = m.least
		} else if timed && !turn.At.IsZero() {
			m.narrowTo(turn.At, h.Calls)
		}
		// A transcript that shows both the user's words and the calls leaves the agent no other source.
		showsAll := len(talk.Calls) > 0 && promptEnd > 0 && turn.CallsBefore <= firstNameless
		m.complete = (h.Complete || showsAll) && turn.CallsBefore <= firstOwn
		m.promptEnd, promptEnd = promptEnd, max(0, promptEnd-len(turn.Addition()))
		moments[i] = m
	}
	return moments
}

// LastCallsBefore returns, for each turn, the seq of the last call that surely came before its words, or 0.
func LastCallsBefore(talk *answer.Conversation, h *evidence.History) []int {
	seqs, made := make([]int, len(talk.Turns)), 0
	for i, m := range momentsOf(talk, h) {
		if made = max(made, m.least); made > 0 {
			seqs[i] = h.Calls[made-1].Seq
		}
	}
	return seqs
}

// pairTools sorts both lists of calls by tool. firstOwn is the index of the first
// shown call to a tool that the run doesn't know, or the number of them all.
func pairTools(shown []string, h *evidence.History) (tools []*toolCalls, firstOwn int) {
	byName := map[string]*toolCalls{}
	of := func(name string) *toolCalls {
		key := strings.Join(names.Words(name), "_")
		if byName[key] == nil {
			byName[key] = &toolCalls{}
		}
		return byName[key]
	}
	for _, tool := range h.Tools {
		of(tool.Name)
	}
	for i, c := range h.Calls {
		tool := of(c.Tool)
		tool.recorded = append(tool.recorded, i)
	}
	firstOwn = len(shown)
	for i, name := range shown {
		// Clients put the server's name first, as in mcp__travel__book_flight.
		var tool *toolCalls
		for words := names.Words(name); len(words) > 0 && tool == nil; words = words[1:] {
			tool = byName[strings.Join(words, "_")]
		}
		switch {
		case tool != nil:
			if tool.shown = append(tool.shown, i); len(tool.shown) == 1 {
				tools = append(tools, tool)
			}
		case name != "":
			firstOwn = min(firstOwn, i)
		}
	}
	return tools, firstOwn
}

// byCalls places words that came after so many shown calls. A tool's nth shown call is its nth record.
// Where one list is longer, as after a client's own retry or a call that it refused, that leaves some play.
func byCalls(tools []*toolCalls, before, total int) moment {
	m := moment{most: total}
	for _, tool := range tools {
		fromStart, _ := slices.BinarySearch(tool.shown, before)
		fromEnd := len(tool.recorded) - (len(tool.shown) - fromStart)
		if made := min(fromStart, fromEnd); made > 0 {
			m.least = max(m.least, tool.recorded[made-1]+1)
		}
		if next := max(fromStart, fromEnd); next < len(tool.recorded) {
			m.most = min(m.most, tool.recorded[next])
		}
		m.missing = m.missing || fromStart > 0 && len(tool.shown) > len(tool.recorded)
	}
	if m.least > m.most {
		m.least, m.most = 0, total // the two lists disagree
	}
	return m
}

// clockTolerance allows for times that are cut to whole seconds, or taken as a line is printed.
const clockTolerance = time.Second

// sharesClock reports whether the calls are in order, and all within the transcript's time.
func sharesClock(talk *answer.Conversation, h *evidence.History) bool {
	return len(h.Calls) > 0 && !talk.Start.IsZero() &&
		slices.IsSortedFunc(h.Calls, func(a, b *evidence.Call) int { return a.Time.Compare(b.Time) }) &&
		h.Calls[0].Time.After(talk.Start.Add(-clockTolerance)) && h.Calls[len(h.Calls)-1].Time.Before(talk.End.Add(clockTolerance))
}

func (m *moment) narrowTo(at time.Time, calls []*evidence.Call) {
	madeBy := func(t time.Time) int {
		made := sort.Search(len(calls), func(i int) bool { return calls[i].Time.After(t) })
		return min(max(made, m.least), m.most)
	}
	m.least, m.most = madeBy(at.Add(-clockTolerance)), madeBy(at.Add(clockTolerance))
}

// historyOf returns the history of the calls from one index up to another. It has no probes, which were read later.
func historyOf(h *evidence.History, from, to int, prompt string, complete bool) *evidence.History {
	part := h.Evidence
	part.Records, part.Prompt, part.Complete, part.Before, part.State = nil, prompt, complete, nil, nil
	for _, c := range h.Calls[from:to] {
		part.Records = append(part.Records, *c.Record)
	}
	return evidence.New(part)
}
