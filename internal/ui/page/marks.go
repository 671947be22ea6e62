package page

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/finding"
)

const (
	// maxReply and maxAnswer are roughly how many bytes of each are shown.
	maxReply  = 3000
	maxAnswer = 8000
	// maxFormattedBytes is the size of the largest JSON that is pretty-printed. maxMarks limits the
	// changes that are marked in it.
	maxFormattedBytes = 1 << 20
	maxMarks          = 500
)

// A markRange is a range of bytes to mark.
type markRange struct {
	start, end int
	mark       mark
}

// marked splits text into spans at the ranges. Where ranges overlap, the later one wins.
func marked(text string, ranges []markRange) (p Passage) {
	edges := []int{0, len(text)}
	for _, s := range ranges {
		edges = append(edges, s.start, s.end)
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	for i := 1; i < len(edges); i++ {
		piece := span{Text: text[edges[i-1]:edges[i]]}
		for _, s := range ranges {
			if s.start <= edges[i-1] && edges[i] <= s.end {
				piece.Mark = s.mark
			}
		}
		if last := len(p) - 1; last >= 0 && p[last].Mark == piece.Mark {
			p[last].Text += piece.Text
		} else {
			p = append(p, piece)
		}
	}
	return p
}

func markedAnswer(answer string, findings []finding.Finding, doubts []finding.Doubt) Passage {
	answer = readable(strings.TrimSpace(answer))
	var unsure, claims, values []markRange
	for _, doubt := range doubts {
		unsure = append(unsure, findRange(answer, readable(doubt.Quote), 0, doubted)...)
	}
	for _, f := range findings {
		for _, claim := range findRange(answer, readable(f.Quote), 0, falseClaim) {
			claims = append(claims, claim)
			values = append(values, findRange(answer[:claim.end], f.Value, claim.start, falseValue)...)
		}
	}
	return marked(answer, slices.Concat(unsure, claims, values)).truncate(maxAnswer)
}

func findRange(text, part string, from int, m mark) []markRange {
	part = strings.TrimSpace(part)
	at := strings.Index(text[from:], part)
	if part == "" || at < 0 {
		return nil
	}
	return []markRange{{from + at, from + at + len(part), m}}
}

// splitChanges separates the changes to the arguments from the changes to the reply.
func splitChanges(changes []call.Change) (sent, replied []call.Change) {
	for _, change := range changes[:min(len(changes), maxMarks)] {
		if path, found := strings.CutPrefix(change.Path, "arguments."); found {
			change.Path = path
			sent = append(sent, change)
		} else {
			replied = append(replied, change)
		}
	}
	return sent, replied
}

// markDifference marks what lies between the words with which two passages both start and end. It is
// for records that don't list their changes, and leaves alone two that have little in common.
func markDifference(a, b Passage) (Passage, Passage) {
	x, y := a.String(), b.String()
	inWord := func(c byte) bool { return c >= utf8.RuneSelf || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)) }
	head, tail, shorter := 0, 0, min(len(x), len(y))
	for head < shorter && x[head] == y[head] {
		head++
	}
	for head+tail < shorter && x[len(x)-1-tail] == y[len(y)-1-tail] {
		tail++
	}
	if x == y || 2*(head+tail) < shorter {
		return a, b
	}
	const maxWordBytes = 40
	for least := max(0, head-maxWordBytes); head > least && inWord(x[head-1]); {
		head--
	}
	for least := max(0, tail-maxWordBytes); tail > least && inWord(x[len(x)-tail]); {
		tail--
	}
	head, tail = runeStart(x, head), len(x)-runeEnd(x, len(x)-tail)
	return a.marking(markRange{head, len(x) - tail, original}), b.marking(markRange{head, len(y) - tail, altered})
}

// marking returns the passage with one more mark, which gives way to those that it has.
func (p Passage) marking(added markRange) Passage {
	ranges, at := []markRange{added}, 0
	for _, s := range p {
		if s.Mark != unmarked {
			ranges = append(ranges, markRange{at, at + len(s.Text), s.Mark})
		}
		at += len(s.Text)
	}
	return marked(p.String(), ranges)
}

// withCited marks where each of the values first stands.
func (p Passage) withCited(values []string) Passage {
	for _, value := range values {
		for _, found := range findRange(p.String(), value, 0, cited) {
			p = p.marking(found)
		}
	}
	return p
}

// markedValue lays out a text, with one side of the changes marked, and cuts it down to size.
func markedValue(text string, changes []call.Change, side mark) Passage {
	return layOut(text, changes, side).excerpt()
}

func layOut(text string, changes []call.Change, side mark) Passage {
	text = readable(text)
	l := layout{side: side, values: map[string][][]byte{}}
	for _, change := range changes {
		value := change.From
		if side == altered {
			value = change.To
		}
		if value != nil {
			l.values[change.Path] = append(l.values[change.Path], []byte(readable(string(value))))
		}
	}
	if data := wire.Trim([]byte(text)); len(data) <= maxFormattedBytes && rawjson.Valid(data) {
		l.value(data, "@this", 0)
		text = l.text.String()
	} else {
		l.markWords(text, 0, func(string) bool { return true })
	}
	return marked(text, l.ranges)
}

// A layout pretty-prints JSON, and records the positions of the changed values.
type layout struct {
	side mark
	// values holds this side of each change, by path.
	values map[string][][]byte
	text   strings.Builder
	ranges []markRange
}

func (l *layout) value(raw []byte, path string, depth int) {
	const maxDepth = 12
	start := l.text.Len()
	if (raw[0] == '{' || raw[0] == '[') && depth < maxDepth {
		l.container(raw, path, depth)
	} else {
		l.text.Write(raw)
	}
	if slices.ContainsFunc(l.values[path], func(value []byte) bool { return payload.Equal(value, raw) }) {
		l.ranges = append(l.ranges, markRange{start, l.text.Len(), l.side})
	} else if raw[0] == '"' && len(l.values) > 0 {
		// A change may be to one word of a string, or to JSON inside it.
		l.markWords(string(raw), start, func(at string) bool { return at == path || at == "" || strings.HasPrefix(at, path+".") })
	}
}

// container writes an object or array. Members get a line each only if it is long and some are
// containers themselves.
func (l *layout) container(raw []byte, path string, depth int) {
	const maxInlineBytes = 60
	var members []rawjson.Member
	nested := false
	rawjson.Members(raw, func(key string, value []byte) {
		members, nested = append(members, rawjson.Member{Key: key, Value: value}), nested || len(value) > 2 && (value[0] == '{' || value[0] == '[')
	})
	indent := ""
	if nested && len(raw) > maxInlineBytes {
		indent = "\n" + strings.Repeat("  ", depth+1)
	}
	l.text.WriteByte(raw[0])
	for i, member := range members {
		if i > 0 && indent == "" {
			l.text.WriteString(", ")
		} else if i > 0 {
			l.text.WriteByte(',')
		}
		l.text.WriteString(indent)
		at := strconv.Itoa(i)
		if raw[0] == '{' {
			at = gjson.Escape(member.Key)
			l.text.WriteString(string(rawjson.Quote(member.Key)) + ": ")
		}
		if path != "@this" {
			at = path + "." + at
		}
		l.value(member.Value, at, depth+1)
	}
	l.text.WriteString(strings.TrimSuffix(indent, "  "))
	l.text.WriteByte(raw[len(raw)-1])
}

// markWords marks each whole-word occurrence of the values at the wanted paths.
func (l *layout) markWords(text string, offset int, wanted func(path string) bool) {
	inWord := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for path, values := range l.values {
		if !wanted(path) {
			continue
		}
		for _, value := range values {
			word := payload.AsText(value)
			for from := 0; len(l.ranges) < maxMarks; {
				found := findRange(text, word, from, l.side)
				if found == nil {
					break
				}
				s := found[0]
				if !inWord(utf8.DecodeLastRuneInString(text[:s.start])) && !inWord(utf8.DecodeRuneInString(text[s.end:])) {
					l.ranges = append(l.ranges, markRange{offset + s.start, offset + s.end, l.side})
				}
				from = s.end
			}
		}
	}
}
