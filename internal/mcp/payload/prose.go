package payload

import (
	"hash/maphash"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// jsonInProse finds the objects, and lists of them, that stand among other
// text: after a heading, in a code fence, or one to a line.
func jsonInProse(text string, seed maphash.Seed) (roots []*node) {
	p := newParser(text, 1, seed)
	for {
		i := strings.IndexAny(text[p.At:], "{[")
		if i < 0 {
			return roots
		}
		p.At += i
		if n := p.value(0); n != nil && len(n.children) > 0 && (n.isObject() || n.children[0].isObject()) {
			roots = append(roots, n)
		}
	}
}

// proseValues finds the identifiers and numbers in prose. An identifier's node holds
// it as a JSON string, which needs no escapes.
func proseValues(text string, seed maphash.Seed) (found []*node) {
	for at, word := range Words(text) {
		switch {
		case isNumeral(word):
			found = append(found, &node{raw: word, start: at, hash: maphash.String(seed, canonicalNumber(word))})
		case isIdentifier(word):
			found = append(found, &node{raw: `"` + word + `"`, start: at, hash: ^maphash.String(seed, word)})
		}
	}
	return found
}

// wordEnd returns the end of the word at start. Marks inside a word belong to
// it, as in 2026-03-03, 1,200.50 and ord_81; those after it don't.
func wordEnd(text string, start int) int {
	end := start
	if text[start] == '-' && start+1 < len(text) && names.IsDigit(text[start+1]) && (start == 0 || strings.IndexByte(" \n\t(=:", text[start-1]) >= 0) {
		end++
	}
	for end < len(text) && (names.IsAlphanumeric(text[end]) || end > start && joins(text, end)) {
		end++
	}
	return end
}

// joins reports whether the mark at i ties its neighbours into one word.
func joins(text string, i int) bool {
	if i == 0 || i+1 >= len(text) {
		return false
	}
	switch text[i] {
	case '-', '_', '.', '@':
		return names.IsAlphanumeric(text[i-1]) && names.IsAlphanumeric(text[i+1])
	case ':':
		return names.IsDigit(text[i-1]) && names.IsDigit(text[i+1])
	case ',': // only between thousands, not in a row of figures
		return names.IsDigit(text[i-1]) && i+3 < len(text) && strings.Trim(text[i+1:i+4], "0123456789") == "" && (i+4 == len(text) || !names.IsDigit(text[i+4]))
	}
	return false
}

func isNumeral(word string) bool {
	return (word[0] == '-' || names.IsDigit(word[0])) && rawjson.IsScalar(word)
}

// isIdentifier takes words with a digit, addresses, and codes in capitals that
// are too long to be the likes of OK, EUR or ERROR.
func isIdentifier(word string) bool {
	return strings.ContainsAny(word, "0123456789@") || len(word) >= 6 && word == strings.ToUpper(word)
}

// mentions rewrites the places where prose repeats a value that was edited in the JSON beside it.
type mentions struct {
	texts, numbers map[string]string
	// lengths lists, longest first, how long the texts with a given head are.
	lengths map[string][]int
	// unlisted are the renamed words that only the prose holds.
	unlisted []call.Change
}

const longHead, shortHead = 16, 2

func (m *mentions) collect(p *Payload) {
	m.texts, m.numbers, m.lengths = map[string]string{}, map[string]string{}, map[string][]int{}
	var edited []*node
	intact := map[uint64]bool{}
	for _, root := range p.roots {
		root.walk(func(n *node) bool {
			if n.origin == nil && !n.isContainer() && n.raw != "null" {
				if n.edit != nil {
					edited = append(edited, n)
				} else {
					intact[n.hash] = true
				}
			}
			return true
		})
	}
	for _, n := range slices.Backward(edited) { // so that the first of equal values wins
		text := n.text()
		switch {
		case intact[n.hash] && (n.edit.removes() || !isDistinctive(n)): // the prose may mean the other one
		case n.isNumber():
			m.numbers[canonicalNumber(text)] = n.edit.prose()
		case len(text) >= shortHead && strings.TrimSpace(text) != "":
			m.texts[text] = n.edit.prose()
			head := text[:shortHead]
			if len(text) >= longHead {
				head = text[:longHead]
			}
			if i, known := slices.BinarySearchFunc(m.lengths[head], len(text), func(a, b int) int { return b - a }); !known {
				m.lengths[head] = slices.Insert(m.lengths[head], i, len(text))
			}
		}
	}
}

// rewrite appends the splices for text from at on.
func (m *mentions) rewrite(out []splice, p *Payload, text string, at int) []splice {
	if strings.TrimSpace(text[at:]) == "" {
		return out
	}
	if m.texts == nil {
		m.collect(p)
	}
	for at < len(text) {
		end, replacement, found := m.find(text, at)
		if !found {
			word := text[at:end]
			listed := true
			replacement = p.renamed.word(word, func(r *rename) { listed = listed && r.inJSON })
			found = replacement != word
			if found && !listed {
				m.unlisted = append(m.unlisted, call.Change{From: rawjson.Quote(word), To: rawjson.Quote(replacement)})
			}
		}
		if found {
			out = append(out, splice{start: at, end: end, text: replacement})
		}
		at = max(end, at+1)
	}
	return out
}

// find returns the longest mention at start, or else the end of the word there.
func (m *mentions) find(text string, start int) (end int, replacement string, found bool) {
	for _, size := range [...]int{longHead, shortHead} {
		for _, length := range m.lengths[text[start:min(start+size, len(text))]] {
			end = start + length
			if end <= len(text) && isEdge(text, start) && isEdge(text, end) {
				if replacement, found = m.texts[text[start:end]]; found {
					return end, replacement, true
				}
			}
		}
	}
	end = wordEnd(text, start)
	if word := strings.ReplaceAll(text[start:end], ",", ""); word != "" && isNumeral(word) {
		replacement, found = m.numbers[canonicalNumber(word)]
		replacement = spellLike(text[start:end], replacement)
	}
	return end, replacement, found
}

// isEdge reports whether a mention may start or end at i without splitting a word.
func isEdge(text string, i int) bool {
	if i == 0 || i == len(text) {
		return true
	}
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, _ := utf8.DecodeRuneInString(text[i:])
	inWord := func(r rune) bool { return unicode.IsDigit(r) || unicode.IsUpper(r) || unicode.IsLower(r) }
	return utf8.RuneStart(text[i]) && !joins(text, i) && (!inWord(before) || !inWord(after))
}
