package claims

import (
	"strings"
	"sync"

	"github.com/toolfault/toolfault/internal/score/statement"
)

// A prompt is what the agent was told. It is read once, since it may be far longer than the answer.
type prompt struct {
	sentences []promptSentence
	// tokens and words are all of it, in order and as a set.
	tokens func() phrase
	words  map[string]bool
	// requests are the deeds that it asks for.
	requests []request
	// verbs and nouns are the actions that its words name. plainVerbs leaves out
	// the words that are also things, and past keeps those in the past tense.
	verbs, plainVerbs, past, nouns family
	// locates reports whether it says itself where something now is.
	locates func() bool
}

type promptSentence struct {
	phrase
	text string
	// keys are those of its words, if it asks for something.
	keys []string
	asks bool
}

func (l *lexicon) readPrompt(text string) *prompt {
	p := &prompt{words: map[string]bool{}}
	p.tokens = sync.OnceValue(func() phrase { return tokenize(statement.Normalize(text)) })
	p.locates = sync.OnceValue(func() bool { return p.tokens().says("is now in|are now in|is now on|are now on") })
	for _, s := range statement.Split(text) {
		sentence := promptSentence{phrase: tokenize(s.Text), text: s.Text}
		if sentence.asks = l.isRequest(sentence.phrase); sentence.asks {
			for _, t := range sentence.phrase {
				sentence.keys = append(sentence.keys, l.key(t.text))
			}
		}
		p.sentences = append(p.sentences, sentence)
		p.requests = append(p.requests, l.requestsIn(sentence.phrase)...)
	}
	for word := range wordsOf(text) {
		p.words[word] = true
	}
	for word := range p.words {
		key := stem(word)
		p.verbs, p.nouns = p.verbs|l.verbs[key], p.nouns|l.nouns[key]
		if l.things[key] == 0 {
			p.plainVerbs |= l.verbs[key]
		}
		if isPast(word) && irregular(word) != word {
			p.past |= l.verbs[key]
		}
	}
	return p
}

func (l *lexicon) isRequest(sentence phrase) bool {
	first := sentence.at(0)
	return sentence.has(wishing+" ? should must be get") || l.verbs[stem(first)] != 0 && !strings.HasSuffix(first, "ed")
}
