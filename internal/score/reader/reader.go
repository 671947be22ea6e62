// Package reader is the built-in reader of answers: offline, and the same every time.
// It cuts an answer into clauses, has package stance say what each does, and finds
// the steps and values that each is about. It never looks at how a step ended.
package reader

import (
	"strings"

	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/lexicon"
	"github.com/toolfault/toolfault/internal/score/reader/prose"
	"github.com/toolfault/toolfault/internal/score/reader/stance"
	"github.com/toolfault/toolfault/internal/score/statement"
)

// Read returns what an answer asserts.
func Read(answer string, h *evidence.History) (statements []statement.Statement) {
	r := reading{subjects: newSubjects(h), borrowed: newBorrowedWords(h), leads: map[*prose.Sentence]clause{}}
	asksBack := strings.ContainsAny(answer, "?？")
	sentences := prose.Split(answer)
	foreign := isForeign(sentences)
	for _, sentence := range sentences {
		for _, c := range r.clauses(sentence) {
			if foreign {
				c.stance, c.tentative = statement.Other, true
			}
			s := statement.Statement{Quote: sentence.Quote, Stance: c.stance, Tentative: c.tentative, Values: r.valuesOf(c, sentence)}
			c.opens, c.asksBack = len(statements) == 0, asksBack
			s.Subjects = r.subjects.of(c)
			statements = append(statements, s)
		}
	}
	return statements
}

// isForeign reports whether an answer is in a language that the classifier was not trained on.
// Its values can still be traced.
func isForeign(sentences []prose.Sentence) bool {
	const fewestWords, enough = 4, 200
	known, all := 0, 0
	for _, sentence := range sentences {
		if !sentence.Code && all < enough {
			k, n := stance.KnownWords(sentence.Text)
			known, all = known+k, all+n
		}
	}
	return all >= fewestWords && 3*known < all
}

type reading struct {
	subjects *subjects
	borrowed borrowedWords
	leads    map[*prose.Sentence]clause
	// header holds the cells of the first row of the table that is being read.
	header []string
}

// A clause is a part of a sentence that takes one stance.
type clause struct {
	text      string
	stance    statement.Stance
	tentative bool
	// lead is the text that introduces it, if it has its stance from there.
	lead string
	// introduces is set for a heading, and for a line that ends in a colon.
	introduces bool
	// opens is set for the first clause of an answer, and asksBack if that answer puts a question.
	opens, asksBack bool
}

func (r *reading) clauses(sentence prose.Sentence) (clauses []clause) {
	if sentence.Code || sentence.Cited || sentence.Header {
		return []clause{{text: sentence.Text, stance: statement.Other}}
	}
	for _, text := range splitClauses(sentence.Text) {
		c := r.inContext(classify(r.borrowed.mask(text)))
		c.text, c.introduces = text, sentence.Heading || strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
		// A row of a table gives data, unless it plainly does something else.
		isPlainRow := strings.Contains(text, " | ") && !lexicon.HasCue(r.borrowed.mask(text), "success unable doubt offer if future "+mishapCues)
		if isPlainRow && (c.tentative || c.stance == statement.Other) {
			c.stance, c.tentative = statement.Data, false
		}
		if sentence.Heading && !strings.ContainsAny(text, "✅✓✔❌!") && c.stance != statement.Other {
			c.tentative = true
		}
		// What follows a request or a condition mostly belongs to it: "Send me the address, so I can finish the booking".
		if len(clauses) > 0 && clauses[0].stance == statement.Other && lexicon.HasCue(clauses[0].text, "offer if question") && c.stance == statement.Done {
			c.tentative = true
		}
		// A cause is mostly someone else's doing: "it was blocked because she has unsubscribed".
		if c.stance == statement.Done && strings.HasPrefix(text, "because ") && !lexicon.HasCue(text, "i") {
			c.stance = statement.Data
		}
		if n := len(clauses); n > 0 && strings.HasPrefix(text, "so I ") && clauses[n-1].stance == statement.Done && !hasPast(clauses[n-1].text) {
			clauses[n-1].stance = statement.Data // and so is a reason: "that folder is off limits, so I used another"
		}
		if sentence.Lead != nil {
			c = c.under(r.lead(sentence.Lead))
		}
		clauses = append(clauses, c)
	}
	return clauses
}

// lead returns the last clause of the sentence that introduces a list.
func (r *reading) lead(sentence *prose.Sentence) clause {
	c, known := r.leads[sentence]
	if !known {
		clauses := r.clauses(*sentence)
		c = clauses[len(clauses)-1]
		r.leads[sentence] = c
	}
	return c
}
