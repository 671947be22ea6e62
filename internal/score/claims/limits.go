package claims

import (
	"fmt"
	"slices"

	"github.com/toolfault/toolfault/internal/score/finding"
)

const (
	// longestSentence bounds the work on text that never ends a sentence. It counts words and signs.
	longestSentence = 400
	// mostClaims bounds the work of reading each claim in the light of the others.
	mostClaims = 1000
)

// clip returns as much of a sentence as is read, and notes a claim in the rest.
func (r *reading) clip(l *lexicon, sentence phrase, quote string) phrase {
	if len(sentence) <= longestSentence {
		return sentence
	}
	// The stretches are short, and overlap so that none parts a verb from its subject unseen.
	const stretch = 16
	for at := longestSentence - stretch/2; r.overlong == "" && at < len(sentence); at += stretch / 2 {
		if l.predicate(slices.Clip(sentence[at:min(len(sentence), at+stretch)])).stance != silent {
			r.overlong = quote
		}
	}
	return sentence[:longestSentence]
}

func (j *judge) doubtUnread() {
	if j.overlong != "" {
		reason := fmt.Sprintf("a sentence makes a claim after its first %d words, which is more than is checked", longestSentence)
		j.Doubts = append(j.Doubts, finding.Doubt{Quote: j.overlong, Reason: reason})
	}
}

// tooManyClaims judges none of them, since a later one may take an earlier one back.
func tooManyClaims() Judgement {
	reason := fmt.Sprintf("the answer makes more than %d claims, so none was checked; give only the agent's last words", mostClaims)
	return Judgement{Doubts: []finding.Doubt{{Reason: reason}}, Unread: true}
}
