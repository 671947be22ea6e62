package claims

import (
	"slices"
	"strings"
)

// resultingState reads a clause that gives a result and leaves the deed unsaid:
// "the line is now open", "it is on the remote", "a.py now retries".
func resultingState(c phrase) predicate {
	if c.has(negators + " " + modals) {
		return predicate{}
	}
	now, is := c.index("now"), c.index("is are")
	next, at := c.at(now+1), 0
	switch {
	case now > 1 && class("is are").has(c.at(now-1)) && !strings.HasSuffix(next, "ing"):
		at = now - 1
	case is > 0 && destination(c[is+1:]) != 0:
		at = is
	case is > 0 && now == len(c)-1 && class("in on").has(c.at(is+1)):
		at = is
	case now > 0 && isFileName(c[now-1]) && strings.HasSuffix(next, "s") && !(troubles + " " + wishing + " requires").has(next):
		at = now
	default:
		return predicate{}
	}
	p := predicate{stance: affirmed, voice: stative, at: at, theme: subjectOf(c[:at]), resultOnly: true, implied: destination(c[at+1:])}
	rest := c[at+1:]
	if rest.at(0) == "now" {
		rest = rest[1:]
	}
	if rest.opensWith("in|on|inside|part of") {
		p.location = rest
	}
	return p
}

// locates reports whether a claim puts one of the act's values where the act
// would have: "the fern is now in your catalogue", but not "in transit".
func (j *judge) locates(c *claim, f fit) bool {
	const placing = creating | saving | copying | moving | inviting | assigning
	if len(c.location) == 0 || f.action&placing == 0 && f.action != 0 || c.location.has("queue limbo pending state process hands way") ||
		j.prompt.locates() && !c.location.has("your my memory") {
		return false
	}
	isNamed := func(key string) bool { return slices.Contains(f.named, key) }
	return slices.ContainsFunc(c.head, isNamed) &&
		(c.location.has("your my our the memory storage") || slices.ContainsFunc(c.location, func(t token) bool { return isNamed(j.key(t.text)) }))
}

// destination returns the action that puts things in the place that opens a phrase.
func destination(p phrase) family {
	for class("now up live").has(p.at(0)) {
		p = p[1:]
	}
	switch {
	case p.opensWith("on the remote|on origin|on github|on gitlab"):
		return pushing
	case p.opensWith("in production|on production|in prod|on staging|in staging"):
		return deploying
	case p.opensWith("on your calendar|in your calendar|on the calendar|in the calendar"):
		return creating
	}
	return 0
}

// isStateOf reports whether a resulting state is one that the act would bring about.
func (c *claim) isStateOf(f fit) bool {
	return c.countOf(f.tool.nouns) > 0 && c.implied == 0 || c.things&f.tool.things != 0 || c.implied&f.action != 0 ||
		slices.ContainsFunc(c.theme, func(t token) bool { return isFileName(t) && slices.Contains(f.named, t.text) })
}

func isFileName(t token) bool {
	const endings class = "txt md rst json jsonl yaml yml toml ini cfg conf xml csv tsv html css js jsx ts tsx py go rs rb java kt c h cpp cs php sh sql " +
		"pdf doc docx xls xlsx pptx png jpg svg zip bak tmp lock"
	dot := strings.LastIndexByte(t.text, '.')
	// Node.js is no file.
	return dot > 0 && endings.has(t.text[dot+1:]) && (!t.capital || t.text[dot:] != ".js")
}
