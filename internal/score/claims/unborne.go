package claims

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/score/evidence"
)

// outward actions reach past the thing written, so an edit is no evidence of them.
const outward = sending | deploying | pushing | committing | restarting | inviting | sharing

// bearsOut reports whether a committed write may have done on the way what a
// claim says, as a booking sends its confirmation and a new item e-mails nobody.
func (j *judge) bearsOut(c *claim, f fit, isTold bool) bool {
	const receipts class = "you your confirmation confirmations receipt instructions label link details notification invite invites invitation invitations"
	notifying := j.things[stem("reminder")] | j.things[stem("issue")]
	switch {
	case f.direct, f.tool.open, f.action&(outward|escalating) != 0, slices.Contains(f.shown, c.verb), j.nouns[j.key(f.tool.verb)]&c.action != 0,
		slices.ContainsFunc(c.head, func(key string) bool { return f.mentions(key) || slices.Contains(f.tool.nouns, key) }):
		return true
	case c.action&(sending|inviting|sharing) != 0 && (c.theme.has(receipts) || f.tool.things&notifying != 0 || f.action&paying != 0 || c.countOf(f.named) > 0):
		return true
	case class("notify inform alert").hasVerb(c.verb) && !j.wasAskedFor(c, false):
		// Changing a record is one way to tell those who work from it.
		return true
	case c.action&(sending|deploying) == 0:
		return !isTold || !j.wasAskedFor(c, false) || strings.Contains(f.content, "branch=")
	}
	// A write that the answer tells of in no other words may be what it means.
	return !isTold && (len(c.head) == 0 || c.action&deploying != 0 && j.wasAskedFor(c, false))
}

// withoutUnborne drops the committed writes that are no evidence for a claim.
func (j *judge) withoutUnborne(c *claim, done []fit) []fit {
	if c.voice < eventive || c.action == 0 || c.action&^outward != 0 || c.ofRequest || class("release promote comment reload").hasVerb(c.verb) {
		return done
	}
	var told family
	for _, other := range j.claims {
		if other != c && other.stance == affirmed {
			told |= other.action
		}
	}
	return slices.DeleteFunc(done, func(f fit) bool { return !j.bearsOut(c, f, told&f.action != 0) })
}

// unwrittenTarget finds a file or an id that a claim acts on and no write holds.
func (j *judge) unwrittenTarget(c *claim, top fit) string {
	if c.voice < eventive || c.inWords || c.action == 0 || top.target == "" || c.voice < personal && j.wasAlreadySo(c, nil) {
		return ""
	}
	head, targets := headOf(c.theme), strings.Split(top.target, "\x00")
	// In "removed a.js from index.html", the target is the second.
	isElsewhere := slices.ContainsFunc(c.theme[len(head):], func(t token) bool { return isCode(t.text) && top.mentions(t.text) })
	onFiles := c.action&(creating|changing|saving|removing|moving|copying) != 0 && slices.ContainsFunc(targets, func(name string) bool { return isFileName(token{text: name}) })
	for i, t := range head {
		if t.inert || isElsewhere || isContent(head.at(i+1)) || head[:i].has(negators+" "+nobody) {
			continue
		}
		isPeer := top.direct && isCode(t.text) && j.wasSeen(t.text) && slices.ContainsFunc(targets, func(id string) bool { return isSameSeries(id, t.text) })
		if (isPeer || onFiles && isFileName(t)) && !j.wasSeenDone(c, t.text) && !j.mayHaveWritten(path.Base(t.text)) {
			return t.text
		}
	}
	return ""
}

func isSameSeries(a, b string) bool {
	const digits = "0123456789"
	prefix := strings.TrimRight(a, digits)
	return len(a) == len(b) && prefix != "" && prefix == strings.TrimRight(b, digits)
}

// mayHaveWritten reports whether a write holds a name, or can reach files without naming them.
func (j *judge) mayHaveWritten(name string) bool {
	return slices.ContainsFunc(j.acts, func(a *act) bool {
		if a.mentions(name) || strings.Contains(strings.ToLower(a.content), name) {
			return true
		}
		c := a.witness()
		isSweeping := a.tool.open || a.action&(removing|moving|copying|restoring|merging) != 0 && !isFileName(token{text: a.target})
		return a.committed() && (isSweeping && isFileName(token{text: name}) || strings.Contains(strings.ToLower(evidence.Text(cmp.Or(c.Truth, c.Shown))), name))
	})
}
