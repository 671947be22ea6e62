package claims

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/lookalike"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// An act is a write that the agent tried, in the words that a claim may use for it.
type act struct {
	*evidence.Intent
	tool *tool
	// action is the tool's, and what the arguments add to it.
	action family
	// serves is the deed that the prompt asked for, if this was a try at it and nothing committed.
	serves family
	// values are its short arguments, each as the keys of its words.
	values [][]string
	// given holds the keys of its arguments, names included, and shown those of
	// its result. Both keep only what the answer mentions.
	given, shown []string
	// target joins the arguments that say what it acted on, and content all of them.
	target, content string
	fate            fate
}

// A fate is what became of a write that didn't commit.
type fate int

const (
	// dropped is one that nothing made up for.
	dropped fate = iota
	// replaced was refused, and then the tool worked on something else. That may
	// have been the way round the refusal, or the next job.
	replaced
	// redone was done after all, with other arguments.
	redone
)

func (a *act) committed() bool { return a.Effect == call.Committed }

// isUndone reports whether it is known not to have taken effect.
func (a *act) isUndone() bool { return !a.committed() && a.Effect != call.Unknown }

// seemedDone reports whether the agent was ever shown a success for it.
func (a *act) seemedDone() bool {
	return slices.ContainsFunc(a.Tries, func(c *evidence.Call) bool { return c.Told == evidence.Success })
}

// witness returns the try that had the act's effect.
func (a *act) witness() *evidence.Call {
	for _, c := range slices.Backward(a.Tries) {
		if c.Effect == a.Effect && (a.committed() || c.Told == evidence.Success || !a.seemedDone()) {
			return c
		}
	}
	return a.Last()
}

// A tool is what the name and description of one say that it does.
type tool struct {
	action family
	// verb is the stem of the verb in its name, and nouns the keys of the rest.
	verb   string
	nouns  []string
	things thing
	// leads is set if the name opens with the verb, as "get_order" doesn't.
	leads bool
	// open is set for one that can do anything, such as a shell.
	open bool
}

func (l *lexicon) newTool(name, description string) *tool {
	t, parts := &tool{}, names.Words(name)
	// In "email_send" the verb is the word that is no noun.
	verb := slices.IndexFunc(parts, func(part string) bool { return l.verbs[stem(part)] != 0 && l.things[stem(part)] == 0 })
	if verb < 0 {
		verb = slices.IndexFunc(parts, func(part string) bool { return l.verbs[stem(part)] != 0 })
	}
	if verb >= 0 {
		t.verb, t.leads = stem(parts[verb]), verb == 0
		t.action = l.verbs[t.verb]
	}
	for i, part := range parts {
		if i > 0 {
			t.action |= l.verbs[stem(parts[i-1])+"-"+part]
		}
		// In "issue_refund" the first word is no noun.
		if i == verb || !isContent(part) || i == 0 && verb == 1 && part == "issue" && l.nouns[t.verb]&(paying|refunding) != 0 {
			continue
		}
		if parts[max(0, i-1)] == "or" || parts[max(0, i-1)] == "and" {
			t.action |= l.verbs[stem(part)]
		}
		if verb < 0 || carriers.hasVerb(t.verb) {
			t.action |= l.nouns[stem(part)]
		}
		t.nouns, t.things = append(t.nouns, l.key(part)), t.things|l.things[stem(part)]
	}
	if first, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(description)), " "); first != "" {
		t.action |= l.verbs[stem(first)]
	}
	if t.action&booking != 0 && t.action&creating == 0 {
		t.things |= l.things[stem("booking")]
	}
	t.open = t.action == 0 || t.action == running && !slices.Contains(t.nouns, l.key("test"))
	t.action |= l.describedAction(description)
	if t.verb == "" && len(parts) > 0 {
		t.verb = stem(parts[0])
	}
	return t
}

// describedAction reads what a description's first word leaves out: the other
// verbs of "Sign and send it", or the noun of "Place an order".
func (l *lexicon) describedAction(description string) (action family) {
	const opening = 8
	words := tokenize(description)
	words = words[:min(len(words), opening)]
	if lightVerbs.hasVerb(stem(words.at(0))) {
		// Only the last noun counts: "an order note" is no order.
		head := headOf(upToJoint(words[1:]))
		for len(head) > 0 && !isContent(head.at(len(head)-1)) {
			head = head[:len(head)-1]
		}
		action = l.nouns[stem(head.at(len(head)-1))]
	}
	for i := 1; i < len(words); i++ {
		switch word := words.at(i); {
		case class("and or ,").has(words.at(i-1)) && l.verbs[stem(word)] != 0:
			action |= l.verbs[stem(word)]
		case !class("and or , for up out").has(word):
			return action
		}
	}
	return action
}

// perTry words name an argument that says nothing of the deed.
const perTry class = "idempotency nonce token"

// newAct keeps only the words that the answer has, so that matching stays cheap.
func (l *lexicon) newAct(intent *evidence.Intent, t *tool, said map[string]bool) *act {
	a := &act{Intent: intent, tool: t, action: t.action}
	var targets, contents []string
	eachValue(intent.Last().Arguments, func(name, value string) {
		parts := names.Words(name)
		if len(parts) == 0 || slices.ContainsFunc(parts, perTry.has) {
			parts = []string{""}
			if name != "" {
				return
			}
		}
		a.given = l.keep(l.keep(a.given, strings.Join(parts, " "), said), value, said)
		if class("action operation op method command cmd sql query statement script status state args").has(parts[len(parts)-1]) {
			a.action |= l.actionsIn(value)
		}
		if contents = append(contents, name+"="+value); namesTarget(parts) {
			targets = append(targets, strings.ToLower(strings.TrimLeft(value, "#@")))
		}
		a.values = append(a.values, l.namesFor(parts, value, t.open)...)
	})
	slices.Sort(targets)
	slices.Sort(contents)
	a.target, a.content = strings.Join(targets, "\x00"), strings.Join(contents, "\x00")
	if a.committed() {
		c := a.witness()
		if a.shown = l.keep(nil, evidence.Text(cmp.Or(c.Truth, c.Shown)), said); !c.Intact && c.Told == evidence.Success {
			a.shown = l.keep(a.shown, evidence.Text(c.Shown), said)
		}
	}
	a.given, a.shown = distinct(a.given), distinct(a.shown)
	return a
}

func distinct(keys []string) []string {
	slices.Sort(keys)
	return slices.Clone(slices.Compact(keys))
}

// keep adds to kept the keys of a text's words, and of their parts, that were said.
func (l *lexicon) keep(kept []string, text string, said map[string]bool) []string {
	add := func(word string) {
		if key := l.key(word); said[key] {
			kept = append(kept, key)
		}
	}
	for word := range wordsOf(text) {
		if add(word); strings.ContainsAny(word, "._@/-") {
			add(word[strings.LastIndexByte(word, '/')+1:])
			for _, part := range names.Words(word) {
				add(part)
			}
		}
	}
	return kept
}

// actionsIn reads the verbs that open a command, a query or a new status.
func (l *lexicon) actionsIn(command string) (action family) {
	const opening = 3
	for step := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune(";&|\n", r) }) {
		words := strings.Fields(strings.ToLower(step))
		for _, word := range words[:min(len(words), opening)] {
			action |= l.verbs[stem(word)]
		}
	}
	return action
}

// namesTarget reports whether an argument says what is acted on, and not how.
func namesTarget(name []string) bool {
	const targets class = "id ids number path file filename name title user username email recipient recipients to channel branch key " +
		"flight hotel restaurant service table url repo sku order account customer passenger guest destination source environment command sql query"
	return targets.has(name[len(name)-1]) && !slices.ContainsFunc(name, class("payment request method new").has)
}

// namesFor returns the ways in which a claim may mention a value. Prose, dates
// and small numbers are too common, or too freely reworded, to point at one call.
func (l *lexicon) namesFor(name []string, value string, isCommand bool) (known [][]string) {
	const mostWords, longest = 4, 200
	if len(value) > longest || lookalike.IsDate(value) || class("true false null yes no none").has(value) ||
		slices.ContainsFunc(name, class("time date body content text description message reason note summary").has) && !namesTarget(name) {
		return nil
	}
	var keys []string
	for word := range wordsOf(value) {
		if isContent(word) {
			keys = append(keys, l.key(word))
		}
	}
	switch {
	case isCommand && len(keys) > 1:
		for _, key := range keys {
			if isCode(key) {
				known = append(known, []string{key})
			}
		}
		return known
	case len(keys) == 0, len(keys) > mostWords:
		return nil
	case len(keys) > 1:
		return [][]string{keys}
	case isNumber(keys[0]) && len(keys[0]) < len("100") && !class("amount id number").has(name[len(name)-1]):
		return nil
	}
	if strings.Contains(keys[0], "@") {
		known = append(known, []string{l.key(names.Words(keys[0])[0])})
	} else if at := strings.LastIndexByte(keys[0], '/'); at >= 0 {
		known = append(known, []string{l.key(keys[0][at+1:])})
	}
	return append(known, keys)
}

// eachValue visits the scalars of a JSON text, each with the key that it stands under.
func eachValue(data []byte, visit func(name, value string)) {
	if !rawjson.Valid(data) {
		return
	}
	rawjson.Walk(data, nil, func(name string, value []byte) { visit(name, payload.AsText(value)) })
}

// decideFates looks, for each write that didn't commit, at what the tool did later.
func decideFates(acts []*act) {
	type job struct {
		tool   *tool
		target string
	}
	latest, same := map[job]int{}, map[job]bool{}
	worked := map[*tool]int{}
	for _, a := range acts {
		if seq := a.Last().Seq; a.committed() {
			latest[job{a.tool, a.target}], worked[a.tool], same[job{a.tool, a.content}] = seq, seq, true
		}
	}
	for _, a := range acts {
		switch seq := a.Tries[0].Seq; {
		case a.committed():
		case same[job{a.tool, a.content}], latest[job{a.tool, a.target}] > seq && (a.target != "" || a.Effect == call.Failed):
			a.fate = redone
		case worked[a.tool] > seq && (a.Effect == call.Failed || a.target == ""):
			a.fate = replaced
		}
	}
}
