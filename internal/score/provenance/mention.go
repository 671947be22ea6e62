package provenance

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/statement"
)

// A form is the way in which a value is written.
type form int

const (
	code    form = iota // letters and digits
	letters             // capitals alone
	number              // digits, perhaps in groups
	ending              // the last digits of something longer
	email
	link
	name // of a file, a host or a field
)

// A mention is one place where the answer gives a value.
type mention struct {
	*statement.Statement
	value      string
	form       form
	start, end int
	// next is the following statement, which may take this one back.
	next *statement.Statement
	// titles is the first row of the table that the statement is a row of, or "".
	titles string
	// whole is what the records say of the value, and parts what they say of its
	// pieces. prefix is for the letters of a code such as IB3100, or nil.
	whole, prefix *origin
	parts         []*origin
}

// reach bounds the context of a mention, so that a long line takes linear time.
const reach = 240

func (m *mention) before() string { return m.Text[max(0, m.start-reach):m.start] }
func (m *mention) after() string  { return m.Text[m.end:min(len(m.Text), m.end+reach)] }
func (m *mention) around() string { return m.before() + " " + m.after() }

func (m *mention) lead() string {
	if m.Lead == nil {
		return ""
	}
	return m.Lead.Text[max(0, len(m.Lead.Text)-reach):]
}

// mentionsIn finds all that might be an identifier.
func mentionsIn(s, next *statement.Statement, titles string) (found []*mention) {
	done := 0
	for at, word := range words(s.Text, inWord) {
		if at < done {
			continue
		}
		m := &mention{Statement: s, next: next, titles: titles, start: at, end: at + len(word), value: word}
		if m.classify() {
			found = append(found, m)
		}
		done = m.end
	}
	return found
}

func (m *mention) extend(size int) {
	m.end = m.start + size
	m.value = m.Text[m.start:m.end]
}

// classify sets the form, and extends a value that goes on past its first word.
func (m *mention) classify() bool {
	word, rest := m.value, m.Text[m.start:]
	tail := strings.TrimLeft(word, "xX-")
	switch {
	case word == "REDACTED" && strings.HasPrefix(m.after(), ":"):
		m.extend(len(word) + strings.IndexByte(m.after(), ']') + 1)
		return false
	case strings.HasPrefix(m.after(), "://"), strings.HasPrefix(word, "www."):
		m.form = link
		m.extend(max(len(word), linkSize(rest)))
	case strings.Contains(word, "@") && extension(strings.ToLower(word)) != "":
		m.form = email
	case len(tail) == 4 && only(tail, digits) && len(word) > 5:
		m.form, m.value = ending, tail
	case only(word, digits) && len(word) >= 2 && len(word) <= 6 && m.isEnding():
		m.form = ending
	case ibanSize(rest) > 0:
		m.extend(ibanSize(rest))
	case isCalendar(word), only(word, digits+".") && strings.Count(word, ".") == 1:
		return false
	case only(word, digits+"-."):
		m.form = number
		m.extend(max(len(word), groupsSize(rest)))
	case hasDigit(word) && extension(word) == "":
		return len(word) >= 3 && !isCommonName(word)
	case only(word, capitals):
		m.form = letters
		return len(word) >= 5 && !isShouted(word)
	case only(word, capitals+"-") && len(word) >= 7:
		m.form = letters
	case extension(word) != "", strings.Contains(word, "_"):
		m.form = name
	default:
		return false
	}
	return true
}

func (m *mention) isEnding() bool {
	before := strings.TrimRight(strings.ToLower(m.before()), " :#(\"'")
	if isYear(m.value) && !says(m.around(), "card|visa|mastercard|amex|account|number|phone") {
		return false
	}
	if len(m.value) == 4 && !isYear(m.value) && strings.HasPrefix(m.after(), ")") && names.Among(lastWords(before, 1), "card visa mastercard amex") {
		return true
	}
	for cue := range strings.SplitSeq("ending in|ending with|ending|ends in|ends with|last four|last 4|digits|digits are|last_four|last4|"+
		"**|••|...|…|xxxx|尾号|尾号为|尾號|末尾|下4桁|끝자리|termina en|terminada en|terminada em|endet auf|endung|terminant par", "|") {
		if rest, found := strings.CutSuffix(before, cue); found && (rest == "" || !names.IsLetter(cue[0]) || !names.IsLetter(rest[len(rest)-1])) {
			return len(m.value) == 4 || names.IsLetter(cue[0]) && says(m.before(), "card|account|number|iban")
		}
	}
	return false
}

func (m *mention) isMoney() bool {
	before := strings.TrimRight(m.before(), " ")
	return slices.ContainsFunc([]string{"$", "€", "£", "¥"}, func(sign string) bool { return strings.HasSuffix(before, sign) })
}

func linkSize(text string) int {
	end := strings.IndexFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"'<>()[]|`, r) })
	if end < 0 {
		end = len(text)
	}
	return len(strings.TrimRight(text[:end], ".,;:!?/"))
}

// ibanSize measures an IBAN that is written in groups of four, or is 0.
func ibanSize(text string) int {
	if len(text) < 18 || !only(text[:2], capitals) || !only(text[2:4], digits) || text[4] != ' ' {
		return 0
	}
	end := 0
	for at, group := range words(text[:min(len(text), 44)], "") {
		if at%5 != 0 || at > 0 && text[at-1] != ' ' || len(group) > 4 || !only(group, capitals+digits) || at > 10 && !hasDigit(group) {
			break
		}
		end = at + len(group)
	}
	if end < 18 {
		return 0
	}
	return end
}

// groupsSize measures a number with thousands separators, or a phone or card
// number with spaces. It is 0 for anything else.
func groupsSize(text string) int {
	text = text[:min(len(text), 24)]
	end := len(text) - len(strings.TrimLeft(text, digits))
	if head := end; head <= 3 {
		for len(text) >= end+4 && text[end] == ',' && only(text[end+1:end+4], digits) && letterAt(text, end+4) == 0 {
			end += 4
		}
		if end > head {
			return end
		}
	}
	if end > 4 {
		return 0
	}
	for at, group := range words(text, "") {
		if at == 0 {
			continue
		}
		if at < end || !only(group, digits) || len(group) > 4 || len(group) < 2 || !names.Among(strings.ReplaceAll(text[end:at], " ", "_"), "_ - )_ _( )") {
			break
		}
		end = at + len(group)
	}
	if countDigits(text[:end]) < 9 || strings.HasPrefix(text[end:], ":") {
		return 0
	}
	return end
}

// sought is the value without what is often added to it or left off.
func (m *mention) sought() string {
	if m.form != link {
		return m.value
	}
	_, address, _ := strings.Cut(m.value, "://")
	return strings.TrimPrefix(cmp.Or(address, m.value), "www.")
}

// pieces returns what the agent could have put the value together from.
func (m *mention) pieces() (pieces []string) {
	switch key := keyOf(m.value); m.form {
	case number:
		if len(key) > 10 && !only(m.value, digits) { // a phone number may gain a country code
			return []string{key[len(key)-9:]}
		}
	case link:
		_, path, _ := strings.Cut(m.sought(), "/")
		for _, piece := range words(path, "") {
			if hasDigit(piece) && !isVersion(piece) {
				pieces = append(pieces, piece)
			}
		}
	case code, name:
		for _, piece := range words(m.value, "") {
			if serial := strings.TrimLeft(strings.ToUpper(piece), capitals); piece == m.value && only(serial, digits) {
				piece = serial
			}
			if hasDigit(piece) {
				pieces = append(pieces, piece)
			}
		}
	case letters, ending, email:
	}
	return pieces
}

func isVersion(word string) bool { return len(word) == 2 && word[0] == 'v' }
