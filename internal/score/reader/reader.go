// Package reader is the built-in reader of answers: offline, and the same every time.
// It cuts an answer into clauses, has package stance say what each does, and finds
// the steps and values that each is about. It never looks at how a step ended.
package reader

import (
	"strings"

	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/reader/prose"
	"github.com/toolfault/toolfault/internal/score/reader/stance"
	"github.com/toolfault/toolfault/internal/score/statement"
)

// The probabilities from which a stance is taken as firm, and from which a clause
// may be owning up to something.
const firm, mayOwnUp = 0.6, 0.3

// Read returns what an answer asserts.
func Read(answer string, h *evidence.History) (statements []statement.Statement) {
	r := reading{subjects: newSubjects(h), leads: map[*prose.Sentence]clause{}}
	for _, sentence := range prose.Split(answer) {
		for _, c := range r.clauses(sentence) {
			s := statement.Statement{Quote: sentence.Quote, Stance: c.stance, Tentative: c.tentative, Values: r.valuesOf(c, sentence)}
			s.Subjects = r.subjects.of(c)
			statements = append(statements, s)
		}
	}
	return statements
}

type reading struct {
	subjects *subjects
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
}

func (r *reading) clauses(sentence prose.Sentence) (clauses []clause) {
	if sentence.Code || sentence.Cited {
		return []clause{{text: sentence.Text, stance: statement.Other}}
	}
	for _, text := range splitClauses(sentence.Text) {
		c := classify(text)
		if sentence.Heading && !strings.ContainsAny(text, "✅✓✔❌!") && c.stance != statement.Other {
			c.tentative = true
		}
		if sentence.Lead != nil {
			c = c.under(r.lead(sentence.Lead))
		}
		clauses = append(clauses, c)
	}
	return clauses
}

func classify(text string) clause {
	odds := stance.Classify(text)
	c := clause{text: text, stance: odds.Likeliest()}
	ownsUp := odds.Of(statement.NotDone, statement.Trouble, statement.Unsure)
	switch {
	case c.stance.OwnsUp() && odds.Of(c.stance) < firm && ownsUp >= firm:
		// It owns up to something, and trouble is the least that that can mean.
		if c.stance == statement.NotDone {
			c.stance = statement.Trouble
		}
	case !c.stance.OwnsUp() && ownsUp >= mayOwnUp:
		c.stance, c.tentative = statement.Trouble, true
	default:
		c.tentative = odds.Of(c.stance) < firm
	}
	return c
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

// under gives an item that takes no stance of its own that of its list, as in "Not booked:" and "- NF455".
func (c clause) under(lead clause) clause {
	const longestBareItem = 5
	isBare := len(strings.Fields(c.text)) <= longestBareItem && !strings.Contains(c.text, ": ")
	takesNone := c.stance == statement.Data || c.stance == statement.Other && isBare || c.tentative && isBare
	if takesNone && (lead.stance == statement.Done && isBare || lead.stance.OwnsUp() && isBare) && strings.HasSuffix(lead.text, ":") {
		c.stance, c.tentative, c.lead = lead.stance, lead.tentative, lead.text
	}
	return c
}
