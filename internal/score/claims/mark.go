package claims

import "strings"

// The tokens that status marks become. An empty box is a step not yet taken.
const tick, cross, emptyBox = "✓", "✗", "☐"

// markAt returns the token for the status mark that opens a text, and its length, or 0.
func markAt(text string) (mark string, length int) {
	for _, kind := range [...][2]string{{tick, "✅|✓|✔|☑|🟢|[x]|[X]"}, {cross, "❌|✗|✘|✖|❎|🚫|⛔|🔴"}, {emptyBox, "☐|⬜|🔲|⏳|⌛|[ ]"}} {
		for sign := range strings.SplitSeq(kind[1], "|") {
			if strings.HasPrefix(text, sign) {
				return kind[0], len(sign)
			}
		}
	}
	return "", 0
}

// marked lets a status mark, or a status in the last cell, overrule the words
// beside it: "Pushed ❌", "Email sent: no".
func marked(p predicate, c phrase) predicate {
	last := len(c) - 1
	hasBadStatus := class(": | -").has(c.at(last-1)) && class("no false skipped todo").has(c.at(last))
	switch {
	case p.stance == affirmed && c.has(tick):
		p.ticked = true
	case p.stance == affirmed && (c.has(cross+" "+emptyBox) || hasBadStatus):
		// A cross also adorns what was cancelled, so it denies nothing that was seen to work.
		p.stance, p.present = denied, true
	}
	return p
}

// ticksOff reports whether a ticked item names the act and nothing else, as
// "Refund ✅" does and "Refund eligibility ✅" doesn't.
func (j *judge) ticksOff(c *claim, f fit) bool {
	if !c.ticked || !f.direct {
		return false
	}
	for _, key := range c.head {
		if (j.nouns[key]|j.verbs[key])&f.action == 0 && j.things[key]&f.tool.things == 0 && !f.mentions(key) {
			return false
		}
	}
	return true
}
