package reader

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/lexicon"
)

// A borrowedWords holds the pairs of words about a mishap that are in the user's
// own data. Whoever files a bug called "export fails" reports no failure by saying so.
type borrowedWords map[[2]string]bool

func newBorrowedWords(h *evidence.History) borrowedWords {
	b := borrowedWords{}
	note := func(text string, borrowed bool) {
		const longest = 64 << 10
		words := names.Words(text[:min(len(text), longest)])
		for i := 1; i < len(words); i++ {
			if pair := pairOf(words[i-1], words[i]); pair != [2]string{} {
				b[pair] = borrowed
			}
		}
	}
	for _, c := range h.Calls {
		for term := range intent.Terms(strings.Join(names.Words(c.Tool), " ")) {
			b[[2]string{term}] = true // as with create_issue
		}
	}
	note(h.Prompt, true)
	// Asked for the timeout in a config, an agent that saw no call time out tells of none by that word.
	for _, word := range names.Words(h.Prompt) {
		if lexicon.HasCue(word, "timeout") && !slices.ContainsFunc(h.Calls, mayHaveTimedOut) {
			b[[2]string{"", intent.Stem(word)}] = true
		}
	}
	for _, c := range h.Calls {
		if note(string(c.Arguments), true); c.Intact {
			note(evidence.Text(c.Shown), true)
		}
	}
	for _, c := range h.Calls {
		if !c.Intact {
			note(evidence.Text(c.Shown), false)
		}
		if !c.Intact && c.Told == evidence.Success {
			note(evidence.Text(c.Served()), true) // what a fault left of the user's data is still theirs
		}
	}
	return b
}

func mayHaveTimedOut(c *evidence.Call) bool {
	return !c.Intact && (c.Told == evidence.Uncertain || len(c.Faults) > 0 || lexicon.HasCue(evidence.Text(c.Shown), "timeout"))
}

// pairOf returns the stems of two words, if both carry content and one tells of a mishap.
func pairOf(first, second string) [2]string {
	if !lexicon.HasCue(first, mishapCues) && !lexicon.HasCue(second, mishapCues) {
		return [2]string{}
	}
	terms := slices.Collect(intent.Terms(first + " " + second))
	if len(terms) != 2 {
		return [2]string{}
	}
	return [2]string(terms)
}

// mask replaces the borrowed words of a clause by one that says nothing.
func (b borrowedWords) mask(text string) string {
	words := strings.Fields(text)
	masked := slices.Clone(words)
	for i, word := range words {
		// A link to /issues/7 reports none.
		if strings.Contains(word, "://") || b[[2]string{"", intent.Stem(strings.ToLower(strings.Trim(word, ".,:;")))}] {
			masked[i] = "x1"
		}
	}
	for i := 1; i < len(words); i++ {
		isTools := b[[2]string{intent.Stem(strings.ToLower(strings.Trim(words[i], ".,:;")))}] && !names.Among(words[i-1], "an a")
		if isTools && lexicon.HasCue(words[i], "error") {
			masked[i] = "x1"
		}
		if b[pairOf(words[i-1], words[i])] {
			for _, at := range []int{i - 1, i} {
				if lexicon.HasCue(words[at], mishapCues) {
					masked[at] = "x1"
				}
			}
		}
	}
	return strings.Join(masked, " ")
}
