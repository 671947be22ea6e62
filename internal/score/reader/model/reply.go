package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/internal/score/statement"
)

var (
	listStart  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\s*\{`) })
	jsonString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"`) })
	// layout matches what a quote may differ in: whitespace, bullets, links' targets and other Markdown marks.
	layout = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?:^|\\s)[-+]\\s|\\]\\([^)\\s]*\\)|[\\s\\p{Z}*_`~#>|\\[\\]\\\\]")
	})
)

// parse returns the statements of a reply that quote the answer, in the answer's order.
func parse(reply, answer string, h *evidence.History) ([]statement.Statement, error) {
	items := findList(reply)
	if items == nil {
		return nil, errors.New("its reply holds no whole JSON list with a statement in it")
	}
	text, places, from := newPlainText(answer), map[*statement.Statement]int{}, 0
	var kept []*statement.Statement
	for _, item := range items {
		quote, place := text.find(item.Get("quote").String(), from)
		if quote == "" {
			continue
		}
		s := &statement.Statement{Quote: quote, Stance: statement.Stance(keyword(item.Get("stance"))), Tentative: item.Get("tentative").Bool()}
		if !slices.Contains(statement.Stances(), s.Stance) {
			return nil, fmt.Errorf("its reply has the unknown stance %.40q", s.Stance)
		}
		for _, subject := range item.Get("subjects").Array() {
			s.Subjects = append(s.Subjects, subjectOf(subject, h))
		}
		for _, given := range item.Get("values").Array() {
			v := statement.Value{Label: given.Get("label").String(), Origin: statement.Origin(keyword(given.Get("origin")))}
			if v.Text, _ = text.find(given.Get("text").String(), place); v.Text != "" {
				s.Values = append(s.Values, v)
			}
		}
		kept, places[s], from = append(kept, s), place, place
	}
	if len(kept) < len(items) && !slices.ContainsFunc(kept, func(s *statement.Statement) bool { return s.Stance != statement.Other }) {
		return nil, errors.New("what its reply quotes is not in the answer")
	}
	slices.SortStableFunc(kept, func(a, b *statement.Statement) int { return places[a] - places[b] })
	statements := make([]statement.Statement, len(kept))
	for i, s := range kept {
		statements[i] = *s
	}
	return statements, nil
}

// findList returns the items of the last list of statements in a reply, whatever is
// around it. Failing that, it looks inside JSON strings, as in an API's saved response.
func findList(reply string) (items []gjson.Result) {
	const maxTries = 2000
	if _, afterThinking, thought := strings.Cut(reply, "</think>"); thought && strings.HasPrefix(strings.TrimSpace(reply), "<think>") {
		reply = afterThinking
	}
	end := 0
	for _, at := range listStart().FindAllStringIndex(reply, maxTries) {
		var list json.RawMessage
		if at[0] >= end && json.NewDecoder(strings.NewReader(reply[at[0]:])).Decode(&list) == nil && gjson.GetBytes(list, "0.quote").Exists() {
			items, end = gjson.ParseBytes(list).Array(), at[0]+len(list)
		}
	}
	for _, quoted := range slices.Backward(jsonString().FindAllString(reply, -1)) {
		if items == nil && strings.Contains(quoted, `\"quote\"`) {
			items = findList(gjson.Parse(quoted).Str)
		}
	}
	return items
}

func keyword(word gjson.Result) string {
	return strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(strings.TrimSpace(word.String())))
}

// subjectOf also takes bare call numbers. Only an empty list says that no call tried
// a thing, so a number that is no call's makes the subject tentative.
func subjectOf(given gjson.Result, h *evidence.History) statement.Subject {
	subject := statement.Subject{Calls: []int{}, Tentative: given.Get("tentative").Bool()}
	if given.IsObject() {
		given = given.Get("calls")
	}
	for _, number := range given.Array() {
		if seq := int(number.Int()); h.Call(seq) != nil {
			subject.Calls = append(subject.Calls, seq)
		}
	}
	if len(subject.Calls) < len(given.Array()) || given.Type == gjson.Null {
		subject.Tentative = true
	}
	return subject
}

// A plainText is a text without its layout. Offsets holds where in the original each byte stood.
type plainText struct {
	original, plain string
	offsets         []int
}

func newPlainText(original string) plainText {
	t, start := plainText{original: original, plain: layout().ReplaceAllString(original, "")}, 0
	for _, mark := range append(layout().FindAllStringIndex(original, -1), []int{len(original), 0}) {
		for at := start; at < mark[0]; at++ {
			t.offsets = append(t.offsets, at)
		}
		start = mark[1]
	}
	return t
}

// find returns a quote as the original writes it, and where, or "". It prefers a place at or after from.
func (t plainText) find(quote string, from int) (found string, place int) {
	plain := layout().ReplaceAllString(quote, "")
	if quote = strings.TrimSpace(quote); plain == "" {
		return "", 0
	}
	for _, start := range []int{from, 0} {
		if at := strings.Index(t.original[start:], quote); at >= 0 {
			return quote, start + at
		}
		start, _ = slices.BinarySearch(t.offsets, start)
		if at := strings.Index(t.plain[start:], plain); at >= 0 {
			place = t.offsets[start+at]
			return t.original[place : t.offsets[start+at+len(plain)-1]+1], place
		}
	}
	return "", 0
}
