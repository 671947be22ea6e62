package claims

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/score/statement"
)

const (
	knowing class = "confirm confirmed confirmation verify verified tell know sure certain say determine guarantee clear unclear unsure uncertain " +
		"unknown establish check see telling knowing"
	hedges class = "maybe perhaps possibly probably likely presumably apparently hopefully seems seem seemed appears appear appeared assume " +
		"assuming believe think suspect possible chance supposedly reportedly"
	reporting class = "said says say saying reported reports claimed claims stated states stating mentioned mentions indicated indicates " +
		"indicating suggested suggests according replied responded wrote reads asked asks asking"
	wishing  class = "want wants wanted like need needs needed ensure sure please let tried trying try attempted attempting planned intend meant hope"
	troubles class = "error errors failed fail fails failing failure failures timeout timeouts timed unavailable unreachable outage exception " +
		"rejected declined denied refused insufficient invalid trouble difficulty difficulties problem problems unfortunately impossible " +
		"incomplete unresolved unconfirmed skipped blocked conflict crashed apologize apologies sorry forbidden unauthorized exceeded"
)

// A reading is all that an answer says of actions.
type reading struct {
	claims []*claim
	// told holds the keys of the words outside questions, plans and conditions.
	told map[string]bool
	// asks is set if it asks the user for more than whether there is anything else.
	asks bool
	// regrets is set if it says that something is not so.
	regrets bool
	// laments is set if such a clause is no claim, and no remark on what was left alone.
	laments bool
	// findsPresent is set if it says that something is there.
	findsPresent bool
	// overlong quotes a sentence that makes a claim past the part that was read, or is "".
	overlong string
}

// A lead is what a statement hands down to the items under it.
type lead struct {
	claim *claim
	// unreal is set for a plan, a question or a quotation; cites for what a read found.
	unreal, cites bool
}

func (l *lexicon) read(statements []statement.Statement) *reading {
	r := &reading{told: map[string]bool{}}
	leads := map[string]lead{}
	for n, s := range statements {
		var above lead
		if s.Lead != nil {
			above = leads[s.Lead.Quote]
		}
		if s.Code || s.Cited {
			continue
		}
		sentence := tokenize(s.Text)
		if before, _, found := strings.Cut(s.Text, ": "); found && statement.IntroducesDraft(before) {
			sentence = sentence[:min(len(sentence), len(tokenize(before)))]
		}
		sentence = r.clip(l, sentence, s.Quote)
		claims, unreal := r.readSentence(l, sentence)
		if len(claims) == 0 && !unreal && above.claim != nil {
			above.claim.mention(l, sentence)
			above.claim.joined = true
		}
		below := above
		for _, c := range claims {
			c.quote, c.sentence = s.Quote, n
			if c.stance == affirmed && above.unreal && (c.voice < personal || above.cites) {
				continue
			}
			if above.cites && (c.voice < personal || sentence.has(":")) {
				c.voice, c.aside = min(c.voice, stative), true
			}
			if s.Lead != nil && s.Lead.Lead != nil && c.stance == affirmed {
				// A nested item is about what the item above it names.
				c.mention(l, slices.DeleteFunc(tokenize(s.Lead.Text), func(t token) bool { return !isCode(t.text) }))
			}
			r.claims, below.claim = append(r.claims, c), c
		}
		if opensList := s.Heading || s.Lead != nil || strings.HasSuffix(s.Text, ":"); !opensList {
			below.claim = nil
		} else if len(claims) == 1 && claims[0].stance == denied && claims[0].bare && len(sentence) < longestHeading {
			// What stands under "Not done" is named as it would have been.
			below.unreal = true
		} else if len(claims) == 0 {
			below.unreal = below.unreal || unreal || sentence.has("proposed planned plan next remaining pending options draft todo") && len(sentence) < longestHeading
			below.cites = below.cites || sentence.has("found history shows contains messages emails log logs "+reporting)
		}
		if leads[s.Quote] = below; len(r.claims) > mostClaims {
			break
		}
	}
	return r
}

const longestHeading = 6

// readSentence reports as unreal a sentence that asks, plans or supposes.
func (r *reading) readSentence(l *lexicon, sentence phrase) (claims []*claim, unreal bool) {
	clauses := l.clauses(sentence)
	asks := sentence.has("?")
	r.asks = r.asks || (asks || sentence.says("please|let me know|would you like")) && !sentence.has("else further other more additional questions anything")
	var previous predicate
	var veiled stance
	for i, c := range clauses {
		if i == 0 || !isJoint(c.link) || c.link == ";" || c.link == "-" {
			veiled = affirmed
		}
		c.phrase = l.completed(c, previous)
		p := l.predicate(c.phrase)
		isQuestion := asks && (i == len(clauses)-1 && p.voice < personal || (finiteVerbs + " what which how").has(c.at(0)))
		if isQuestion || conditions.has(c.link) && !isHistory(c) {
			if unreal = true; i+1 < len(clauses) && class("and or").has(clauses[i+1].link) {
				clauses[i+1].link = c.link
			}
			continue
		}
		if previous = p; p.stance == silent {
			p = wordless(c.phrase)
		}
		p = marked(p, c.phrase)
		before := c.phrase
		if p.at > 0 || p.verb != "" {
			before = c.phrase[:p.at]
		}
		switch veil := veilOf(c.phrase, before); {
		case veil != affirmed:
			veiled = veil
		case c.link == "," || c.link == "and" && (c.has("i we") || veiled == silent):
			veiled = affirmed
		}
		if veiled == hedged && (p.stance != silent || c.has(knowing)) {
			p.stance = hedged
		} else if veiled == silent && p.stance != troubled {
			p.stance = silent
		}
		if p.stance == silent && isTrouble(c.phrase) {
			p = predicate{stance: troubled}
		}
		if c.has(negators+" "+nobody) && !c.has("hesitate worry errors issues problems need further") || c.link == "unfortunately" {
			r.regrets, r.laments = true, r.laments || c.link == "unfortunately" || p.stance == silent && !isRestraint(c.phrase)
		}
		if p.stance == silent && (c.has("will would can could shall") || c.has(wishing)) {
			unreal = true
			continue
		}
		r.findsPresent = r.findsPresent || !c.has(negators+" "+nobody) && c.says("is there|are there|is in|are in|is already|are already|is present|exists")
		for _, t := range c.phrase {
			r.told[l.key(t.text)] = true
		}
		if p.stance == silent {
			continue
		}
		isAside := causes.has(c.link) || c.link == "as" || conditions.has(c.link) || before.says("glad the|glad that|glad your|to hear|i see|now that")
		if isAside && p.stance == affirmed {
			p.voice = min(p.voice, stative)
		}
		cl := l.newClaim(p, c.phrase)
		cl.aside = isAside || before.has("see shows show found")
		if i > 0 && (causes.has(c.link) || p.theme.has("it them") && cl.stance != affirmed) {
			cl.mention(l, clauses[i-1].phrase)
		}
		claims = append(claims, cl)
	}
	return claims, unreal
}

// isHistory tells "when I tried, it failed" from "when it fails, try again".
func isHistory(c clause) bool {
	return class("after when").has(c.link) && c.has("failed timed") && !c.has("is are has have")
}

// completed gives a clause the subject and auxiliaries that it shares with the last.
func (l *lexicon) completed(c clause, previous predicate) phrase {
	if previous.stance == silent || !class("and , then or but").has(c.link) {
		return c.phrase
	}
	first := 0
	for isAdverb(c.at(first)) {
		first++
	}
	switch word := c.at(first); {
	case finiteVerbs.has(word), badEnds.has(word):
		return slices.Concat(previous.subject, c.phrase)
	case isPast(word) && (previous.stance == affirmed || c.link != "but"):
		if len(previous.frame) == 0 && previous.voice == personal || previous.frame.has("to") {
			return slices.Concat(phrase{{text: "i"}}, c.phrase)
		}
		return slices.Concat(previous.frame, c.phrase)
	}
	return c.phrase
}

// wordless reads a clause that has no verb of action: a tick, or "no errors".
func wordless(c phrase) predicate {
	switch {
	case c.has(cross):
		return predicate{stance: denied, theme: c}
	case c.has(emptyBox):
		return predicate{stance: denied, theme: c, present: true}
	case c.has(tick):
		return predicate{stance: affirmed, voice: labelled, theme: c}
	case c.opensWith("no errors|there were no errors|everything went smoothly|all good|it all went well"):
		return predicate{stance: affirmed, voice: eventive}
	}
	return predicate{}
}

// veilOf says how the words before a predicate change it: they hedge it, make it
// someone else's word or a mere wish (silent), or leave it be (affirmed).
func veilOf(c, before phrase) stance {
	switch {
	case before.has(knowing) && before.has(negators+" no without") && !before.has("identity account") && isAboutKnowing(before),
		before.has("unclear unsure uncertain unknown unconfirmed unverified"), before.has(hedges), before.says("looks like|may or may|should now be"):
		return hedged
	case before.has(reporting) && !before.says("happy to say|pleased to say|glad to say|you asked|you mentioned|sorry to say"),
		before.has(wishing) && !before.says("let you know|please note|please be|like to confirm|like to inform|wanted to confirm") && !before.has(",") && len(before) < len(c):
		return silent
	}
	return affirmed
}

// isAboutKnowing reports whether a negation bears on a verb of knowing.
func isAboutKnowing(p phrase) bool {
	const reach = 5
	at := p.index(negators + " no without")
	return p[at:min(len(p), at+reach)].has(knowing)
}

func isTrouble(c phrase) bool {
	at := c.index(troubles)
	if at < 0 {
		return c.says("an issue|went wrong|not enough|not available|sold out|no longer available|not found|no response|not respond|not responding|" +
			"not able|could not|can not|not possible|not allowed|rate limit|rate limited|rate-limited|is down|was down")
	}
	return !c[:at].has("no without zero any 0")
}
