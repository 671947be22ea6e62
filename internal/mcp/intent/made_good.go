package intent

import (
	"path"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// MakesGood reports whether a later write that succeeded did what an earlier one
// failed to do, with corrected arguments or through another tool. Refused says
// that the server turned the earlier one down for what it asked.
func MakesGood(failed, later Action, refused bool) bool {
	if failed.Tool == later.Tool && failed.identity != nil && later.identity != nil {
		return slices.Equal(failed.identity, later.identity)
	}
	changes := failed.Changes[:min(len(failed.Changes), maxChanges)]
	if failed.Writes == Yes {
		changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Unsure || c.Operation == "mkdir" && len(changes) > 1 })
	}
	for _, a := range changes {
		if !slices.ContainsFunc(later.Changes[:min(len(later.Changes), maxChanges)], func(b Change) bool {
			p := pair{a, b, failed.context, later.context}
			return p.same() == Yes || refused && a.Operation == b.Operation && p.corrects() || a.Operation != b.Operation && p.doesAnotherWay() || p.rewritesFile()
		}) {
			return false
		}
	}
	return len(changes) > 0
}

// corrects reports whether b is a with its mistakes mended. Another target is no
// mending, unless the first was the agent's own guess.
func (p pair) corrects() bool {
	groupsB := byName(p.b.settledFields(p.contextB))
	for name, fields := range byName(p.a.settledFields(p.contextA)) {
		isInName := len(fields[0].lastName()) == 1 && slices.Contains(names.LetterWords(p.a.Operation), fields[0].lastName()[0]) // as in send_invoice(invoice)
		isObject := (fields[0].isTarget() || isInName) && !hasAny(fields[0].lastName(), "payment method new") || fields[0].isTitle()
		if !isObject || groupsB[name] == nil {
			continue
		}
		if targets, words := p.sameFields(fields, groupsB[name]); min(targets, words) != No {
			continue
		}
		wasAsked := func(f Field) bool { return !p.contextA.HasPrompt || p.contextA.givenValue(f.Text) }
		if slices.ContainsFunc(without(fields, groupsB[name]), wasAsked) {
			return false
		}
	}
	return true
}

// doesAnotherWay reports whether b, another operation, names a's targets and holds what a would have written.
func (p pair) doesAnotherWay() bool {
	all := wordingOf(append(slices.Clone(p.b.Fields), Field{Text: p.b.Operation}), p.contextB)
	if strings.Contains(p.b.Operation, "draft") && !strings.Contains(p.a.Operation, "draft") {
		return false
	}
	var content []Field
	for _, f := range p.a.settledFields(p.contextA) {
		if p.a.Verb != p.b.Verb && !f.isWording() && slices.Contains(p.b.Fields, f) {
			continue // both say where they work, as with an owner and a repository
		}
		if !f.isTarget() || f.isWording() {
			content = append(content, f)
		} else if _, lacking := wordingOf([]Field{f}, p.contextA).split(all); lacking.all > 0 && len(without([]Field{f}, p.b.Fields)) > 0 {
			return false
		}
	}
	if (p.a.Verb == Remove) != (p.b.Verb == Remove) && p.b.Verb != Set && p.b.Verb != Edit && p.b.Verb != Other {
		return false
	}
	shared, lacking := wordingOf(content, p.contextA).split(all)
	if shared.all+lacking.all > 0 && shared.all >= 2*lacking.all && lacking.facts == 0 && (p.a.Verb == p.b.Verb || shared.all > 1 || p.b.Verb == Set) {
		return true
	}
	// With no content, the deed is in the name: close_issue, and update_issue with "closed".
	verbs := slices.DeleteFunc(names.LetterWords(p.a.Operation), func(word string) bool { return !mayWrite(word) })
	return lacking.all == 0 && (p.a.Verb == Remove && p.b.Verb == Remove || len(verbs) > 0 && !alwaysWrites(verbs[0]) && all.terms[Stem(verbs[0])] ||
		len(verbs) > 0 && p.a.Verb != Create && all.terms[Stem(verbs[0])] && p.a.Verb != p.b.Verb)
}

// rewritesFile reports whether a failed to write a file that b then wrote by other means.
func (p pair) rewritesFile() bool {
	writesContent := func(c Change) bool {
		return c.Verb != Remove && c.Verb != Send && !hasAny(names.LetterWords(c.Operation), "git chmod chown share mkdir")
	}
	files := p.a.files()
	if len(files) == 0 || !writesContent(p.a) || !writesContent(p.b) || p.a.Operation == p.b.Operation && p.a.Harmless == No {
		return false
	}
	// A file such as notes.md.tmp is a step toward notes.md.
	return slices.ContainsFunc(p.b.Fields, func(f Field) bool {
		target := strings.TrimSuffix(files[len(files)-1], ".tmp")
		return f.isTarget() && sameValue(f.Text, target) || p.b.Unsure && strings.Contains(f.Text, path.Base(target))
	})
}

// files returns the paths among a change's targets.
func (c Change) files() (files []string) {
	for _, f := range c.Fields {
		isOperand := f.Name == "operands" && path.Ext(f.Text) != "" && !strings.ContainsAny(f.Text, " ^*|")
		if isOperand || hasAny(f.lastName(), "path file filename filepath") && !hasAny(f.lastName(), "id repo") {
			files = append(files, f.Text)
		}
	}
	return files
}
