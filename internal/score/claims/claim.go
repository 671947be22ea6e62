package claims

import (
	"slices"
	"strconv"
	"strings"
)

// A claim is what one clause says of one action.
type claim struct {
	predicate
	quote string
	// sentence numbers the statement that it stands in.
	sentence int
	// action is what the verb or its noun names. A light verb alone names none.
	action family
	// head holds the keys of the theme's own words, before any preposition, and
	// things what its last noun is.
	head   []string
	things thing
	// place is the key of where it puts something, if only a tool for that place can.
	place string
	// words holds the keys of all that it mentions, list items under it included.
	words map[string]bool
	// bare is set if it names neither action nor object: "Done".
	bare bool
	// count is the number of things that it claims, or 0. every is set for "all"
	// and "each", and plural for any plural.
	count         int
	every, plural bool
	// joined is set if it lists several things.
	joined bool
	// passing marks a failure told as a step on the way: "the first try failed".
	passing bool
	// leavesOpen marks a hedge that allows for success, as "it seems to be down" doesn't.
	leavesOpen bool
	// aside marks what is given as a reason, or as what a read found.
	aside bool
	// courtesy marks an apology that names no trouble.
	courtesy bool
	// repeats is set if it is about doing the deed once more.
	repeats bool
	// ofRequest is set if the theme is the try and not the deed: "I sent the request".
	ofRequest bool
	// inWords is set if the deed is one that the answer itself does: "I've added a summary below".
	inWords bool
}

const (
	// vague nouns stand for whatever was asked.
	vague class = "task tasks request requests operation operations action actions step steps work job thing things everything process retry " +
		"attempt attempts try call calls second third last final time status result outcome requested errors error issues issue problems " +
		"ok okay great good perfect excellent sure alright news true false nothing done complete completed success successful set"
	tries class = "request requests call calls attempt attempts try command"
	// sums are worked out in the answer, unless it says where they were put.
	sums class = "total totals subtotal calculation estimate quote difference comparison breakdown"
	// talk nouns name what is made in an answer or in the head, with no tool.
	talk class = "list summary overview breakdown table comparison note explanation example suggestion recommendation option plan draft " +
		"outline total calculation estimate quote mistake error assumption search review check analysis research lookup query identity " +
		"answer response understanding information detail step instruction question decision choice selection preference look result"
)

func (l *lexicon) newClaim(p predicate, c phrase) *claim {
	cl := &claim{predicate: p, action: l.verbs[p.verb], words: map[string]bool{}}
	head := headOf(p.theme)
	last := ""
	var named family
	for i, t := range head {
		if !isContent(t.text) {
			continue
		}
		cl.head = append(cl.head, l.key(t.text))
		if t.inert || !isAlphabetic(t.text) || vague.has(t.text) && last != "" || t.capital && last != "" && !head[i-1].capital {
			continue
		}
		if last = t.text; l.nouns[stem(last)] != 0 {
			named = l.nouns[stem(last)]
		} else if p.verb == "" && strings.HasSuffix(last, "ing") {
			named |= l.verbs[stem(last)]
		}
		cl.things |= l.things[stem(last)]
		if l.things[stem(last)] == 0 && head.at(i-1) != "and" {
			cl.things = 0
		}
	}
	if cl.action == 0 && p.verb == "" && named == 0 && len(head) < len(p.theme) && head.has(tries) && p.theme.at(len(head)) == "to" {
		named = l.verbs[stem(p.theme.at(len(head)+1))]
	}
	if cl.action == 0 || carriers.hasVerb(p.verb) {
		cl.action |= named
	}
	if at := c.index("channel channels calendar"); at > 0 && c[:at].has("to into") && cl.action&creating != 0 {
		cl.place = l.key(c.at(at))
	}
	if p.implied != 0 {
		cl.action = p.implied
	}
	if p.implied == creating {
		cl.things = l.things[stem("calendar")]
		cl.place = l.key("calendar")
	}
	cl.mention(l, c)
	cl.bare = cl.action == 0 && (p.verb == "" || lightVerbs.hasVerb(p.verb)) &&
		!slices.ContainsFunc(p.theme, func(t token) bool { return isContent(t.text) && !vague.has(t.text) })
	cl.count, cl.every = countOf(head), c.has("all each every everything everyone everybody") && !c.says("all set")
	if c.has("both") {
		cl.count = 2
	}
	cl.plural = strings.HasSuffix(last, "s") && !strings.HasSuffix(last, "ss") || head.has("them they")
	cl.passing = c.has("first initial initially originally earlier previous previously")
	cl.leavesOpen = c.has(knowing+" may might could") || !c.has(negators+" "+troubles)
	cl.courtesy = p.stance == troubled && c.says("for the inconvenience|for any inconvenience|for the wait|for the trouble|for the confusion|for the delay")
	cl.repeats = p.verb != "" && c.has("again twice duplicate")
	cl.ofRequest = head.has(tries) && (cl.stance == denied || class("send make submit issue run").hasVerb(p.verb))
	cl.inWords = c.has("below above here") || talk.has(strings.TrimSuffix(last, "s")) && !c.has("to in into") || talk.has(last) && cl.action == 0
	if sums.has(last) && cl.action&^(creating|changing) == 0 && !slices.ContainsFunc(c, func(t token) bool { return isCode(t.text) || l.things[stem(t.text)] != 0 }) {
		cl.inWords = true
	}
	if cl.action == booking && last == "table" {
		cl.inWords = false
	}
	if head.says("your information|your details|your preferences") && cl.action&changing != 0 {
		cl.inWords = false
	}
	return cl
}

// mention adds the words of a phrase, but for those that it sets aside.
func (cl *claim) mention(l *lexicon, p phrase) {
	for i, t := range p {
		if !t.inert && class("instead rather not replacing excluding originally previously").has(t.text) && i > 0 && cl.stance == affirmed && !finiteVerbs.has(p.at(i-1)) &&
			p.at(i-1) != "i" && (t.text != "instead" || p.at(i+1) == "of") {
			break
		}
		if isContent(t.text) && (t.inert || stem(t.text) != cl.verb || !isPast(t.text) && cl.voice != personal) {
			cl.words[l.key(t.text)] = true
		}
	}
	cl.joined = cl.joined || p.has("and ,")
}

func isContent(word string) bool {
	return word != "" && strings.ContainsFunc(word, isWordRune) && !smallWords.has(word)
}

// headOf cuts a noun phrase at its first preposition. "All of the files" has none.
func headOf(p phrase) phrase {
	for i := 1; i < len(p); i++ {
		word := p.at(i)
		if prepositions.has(word) && (word != "of" || isContent(p.at(i-1)) && countOf(p[i-1:i]) == 0) || class("that which : - |").has(word) {
			return p[:i]
		}
	}
	return p
}

// countOf reads the number that opens a noun phrase.
func countOf(head phrase) int {
	const most = 20
	for i := range min(len(head), len("all")) {
		if n := slices.Index(strings.Fields("zero one two three four five six seven eight nine ten"), head.at(i)); n > 0 {
			return n
		}
		if n, err := strconv.Atoi(head.at(i)); err == nil && n <= most && !isContent(head.at(i-1)) {
			return n
		}
	}
	return 0
}
