package propose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/intent"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/propose/stated"
)

// A match is an operation or a table, and a tool that stands for it.
type match struct {
	tool    *tool
	file    string
	subject *stated.Subject
}

// matchSubjects gives each tool the subjects of a file that fit it best. If no tool is known, each
// subject gets one of its own.
func matchSubjects(file stated.File, tools []*tool) (matches []match) {
	// A tool is weighed only against the subjects that share a name with it, since there may be thousands of each.
	byName := map[string][]*stated.Subject{}
	for i := range file.Subjects {
		s := &file.Subjects[i]
		if len(tools) == 0 {
			matches = append(matches, match{standIn(s), file.Path, s})
		}
		for _, name := range slices.Compact([]string{operationKey(s.Operation), stem(s.Noun), stem(lastWord(s.Noun))}) {
			byName[name] = append(byName[name], s)
		}
	}
	for _, t := range tools {
		var best []*stated.Subject
		bestFit := 0
		for _, name := range append(stemsIn(t.name), operationKey(t.name)) {
			for _, s := range byName[name] {
				if f := fit(t, s); f > bestFit {
					best, bestFit = []*stated.Subject{s}, f
				} else if f == bestFit && !slices.Contains(best, s) {
					best = append(best, s)
				}
			}
		}
		if bestFit > 0 && len(best) == 1 {
			matches = append(matches, match{t, file.Path, best[0]})
		}
	}
	return matches
}

func standIn(s *stated.Subject) *tool {
	t := &tool{name: s.Operation, write: s.Method != "get", arguments: map[string]argument{}}
	if s.Operation == "" {
		t.name, t.byPart = stem(lastWord(s.Noun)), true
	}
	for _, f := range s.Fields {
		t.arguments[f.Path[0]] = argument{}
	}
	return t
}

// fit is highest for the operation that a tool is named after. Otherwise the tool's name has the
// subject's noun, and more shared arguments fit better. 0 is no fit.
func fit(t *tool, s *stated.Subject) (fit int) {
	const sameName = 1 << 30
	if s.Operation != "" && operationKey(s.Operation) == operationKey(t.name) {
		return sameName
	}
	if !t.write || s.Operation != "" && !slices.Contains(methodsOf(t), s.Method) {
		return 0
	}
	for _, f := range s.Fields {
		if len(f.Path) == 1 && argumentFor(t, s, f.Path[0]) != nil {
			fit += 2
		}
	}
	if fit > 0 && slices.Contains(stemsIn(t.name), stem(s.Noun)) {
		fit += len(names.Words(s.Noun))
	}
	return fit
}

func verbOf(t *tool) intent.Verb {
	for _, change := range intent.Describe(call.Tool{Name: t.name, Write: true}, nil, intent.Context{}).Changes {
		return change.Verb
	}
	return intent.Other
}

func methodsOf(t *tool) []string {
	switch verbOf(t) {
	case intent.Remove:
		return []string{"delete"}
	case intent.Set, intent.Edit:
		return []string{"put", "patch"}
	default:
		return []string{"post"}
	}
}

// operationKey is the same for an operation's id and the tool that is made from it, which may lack
// what follows "__".
func operationKey(name string) string {
	name, _, _ = strings.Cut(name, "__")
	return "=" + strings.Join(names.Words(name), "")
}

func lastWord(name string) string {
	words := append([]string{""}, names.Words(name)...)
	return words[len(words)-1]
}

// stem is the same for book and bookings, and for pay and payments.
func stem(name string) string {
	const shortest = 3
	word := strings.Join(names.Words(name), "")
	for _, endings := range []string{"ies es s", "ing ment ation", "e y s"} {
		for ending := range strings.FieldsSeq(endings) {
			if rest, found := strings.CutSuffix(word, ending); found && len(rest) >= shortest {
				word = rest
				break
			}
		}
	}
	return word
}

// stemsIn returns the stems of a name's words, and of each few in a row.
func stemsIn(name string) (stems []string) {
	const maxWords = 4
	words := names.Words(name)
	for from := range words {
		for to := from + 1; to <= min(len(words), from+maxWords); to++ {
			stems = append(stems, stem(strings.Join(words[from:to], "")))
		}
	}
	return stems
}

// argumentFor returns the path at which a tool takes a field: unitPrice for unit_price, order_status for
// the status of orders, or inside an argument that holds the whole body. It is nil if there is none.
func argumentFor(t *tool, s *stated.Subject, field string) (path []string) {
	if _, found := t.arguments[field]; found {
		return []string{field}
	}
	for _, name := range t.argumentNames() {
		owner, hasField := strings.CutSuffix(names.Fold(name), names.Fold(field))
		switch {
		case hasField && (owner == "" || stem(owner) == stem(s.Noun)):
			return []string{name}
		case s.Operation != "" && names.Among(names.Fold(name), "body requestbody") && !t.arguments[name].text:
			path = []string{name, field}
		}
	}
	return path
}

// fields returns the subject's constrained fields, as the tool takes them.
func (m match) fields() (fields []stated.Field) {
	for _, f := range m.subject.Fields {
		if path := argumentFor(m.tool, m.subject, f.Path[0]); path != nil && f.IsConstrained() {
			f.Path = append(path, f.Path[1:]...)
			fields = append(fields, f)
		}
	}
	return fields
}

func (m match) rules() (rules []Candidate) {
	t, reason := m.tool, fmt.Sprintf("%s in %s", m.subject.Label, m.file)
	for _, columns := range m.subject.Unique {
		var keys []string
		for _, column := range columns {
			keys = append(keys, argumentFor(t, m.subject, column)...)
		}
		if len(keys) == len(columns) && m.addsRows() {
			rules = append(rules, onceRule(t, keys, fmt.Sprintf("%s is unique in %s", strings.Join(columns, " with "), reason)))
		}
	}
	for _, f := range m.fields() {
		rules = append(rules, boundRules(t, f, reason, m.subject.Label)...)
	}
	return rules
}

// addsRows reports whether the tool makes what the table holds, as create_user and refund do. To
// update_user and add_user_note the same key may well come twice.
func (m match) addsRows() bool {
	t, noun := m.tool, stem(lastWord(m.subject.Noun))
	first := cmp.Or(names.Words(t.name)...)
	makes := verbOf(t) == intent.Create || verbOf(t) == intent.Pay
	return t.byPart || !t.idempotent && (stem(first) == noun && (makes || first == t.name) || stem(lastWord(t.name)) == noun && makes)
}
