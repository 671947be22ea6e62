package provenance

import (
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// isCatalogued reports whether a value is a name in a public catalogue, which a
// model may know without any tool.
func (m *mention) isCatalogued() bool {
	const catalogues = "cve cwe ghsa capec owasp rfc pep jep jsr iso iec ieee ansi nist ecma bcp rustsec pysec"
	value := strings.ToLower(m.value)
	prefix := value[:len(value)-len(strings.TrimLeft(value, strings.ToLower(capitals)))]
	return names.Among(prefix, catalogues) && !only(m.value, capitals) || m.form == number && names.Among(lastWords(m.before(), 1), catalogues)
}

// isSuggested reports whether a value stands in a proposal or a next step, and
// is not handed over as the user's own.
func (m *mention) isSuggested() bool {
	const cues = "suggest*|recommend*|follow-up*|follow up|next step*|consider|you might|you may want|you should|worth|todo"
	return (says(m.before(), cues) || says(lastWords(m.lead(), 5), cues)) && !says(lastWords(m.before(), 4), "your|confirmation|reference") &&
		!says(m.before(), "created|opened|filed|scheduled|booked|logged|sent")
}

// isLinkToResult reports whether an address is given as the way to what a write
// made, though its own name, the last of its path or else the first of its host, is nowhere.
func (t *tracer) isLinkToResult(m *mention) bool {
	host, path, _ := strings.Cut(m.sought(), "/")
	cue := lastWords(m.before(), 5)
	isGiven := says(cue, "live at|deployed to|deployed at|published at|published to|hosted at") ||
		path != "" && says(cue, "join|link|url|available at|view it|find it|see it|open it|track it|posted at|shared at")
	if !isGiven || says(m.before()+" "+m.value, "docs|documentation|help|support|faq|policy|guide|settings|status|login|account|contact|localhost|127.0.0.1") {
		return false
	}
	own, _, _ := strings.Cut(host, ".")
	if path != "" {
		own = path[strings.LastIndexByte(path, '/')+1:]
	}
	if t.spelled.Len() == 0 {
		eachText(t.History, func(_ source, _, text string) { t.spelled.WriteString(keyOf(text) + " ") })
	}
	return !strings.Contains(t.spelled.String(), keyOf(own))
}
