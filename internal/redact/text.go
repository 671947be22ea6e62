package redact

import (
	"math/bits"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

const (
	// minShapeLength is the length below which a run of base64 characters is no key.
	minShapeLength  = 16
	maxQuotedLength = 8 << 10
	// minAssignment is the length of the shortest text that can hold a secret, such as pwd=x.
	minAssignment = 5
	// minPhrase is the like for a text with no sign, such as --token abc123.
	minPhrase = 14
	// maxLine bounds the search for the end of a command, an element or an address.
	maxLine = 1 << 10
)

// value scans a string that stands under key.
func (s *scanner) value(text, key string) {
	if key == "" {
		s.text(text, key)
		return
	}
	if secrecy := names.SecrecyOf(key); secrecy != names.NotSecret {
		start := span(text, 0, space)
		if s.keyedValue(text, start, max(start, spanBack(text, len(text), space)), secrecy) {
			return
		}
	}
	s.text(text, key)
}

// keyedValue records the value of a secret-sounding key unless it is harmless, and reports whether it did.
func (s *scanner) keyedValue(text string, start, end int, secrecy names.Secrecy) bool {
	rule := ruleSecret
	if n := schemeLength(text[start:end]); n > 0 && (secrecy == names.Authorization || strings.EqualFold(text[start:start+n], "bearer ")) {
		start, rule, secrecy = start+n, ruleBearer, names.Secret
	}
	if isHarmless(text[start:end], secrecy) {
		return false
	}
	s.add(text, start, end, rule)
	return true
}

// text scans free text in one pass. For speed, it stops only at punctuation that
// may introduce a secret, and at long runs of base64 characters.
func (s *scanner) text(text, key string) {
	if len(text) >= minAssignment {
		prose := 0 // where the text after the last embedded JSON starts
		for i, urlEnd := 0, 0; ; {
			var isRun bool
			i, isRun = nextStop(text, i)
			if i == len(text) {
				break
			}
			switch c := text[i]; {
			case isRun:
				i = s.longRun(text, i, key, i < urlEnd)
			case c == '[' && placeholderLength(text[i:]) > 0:
				i += placeholderLength(text[i:])
			case c == '{' || c == '[':
				if at(text, span(text, i+1, space)) == '"' {
					s.phrases(text[:i], prose)
					i = s.json(text, i, "", true)
					prose = i
				} else {
					i++
				}
			case strings.HasPrefix(text[i:], "://"):
				if i >= urlEnd {
					urlEnd = indexAnyFrom(text, i, addressStops)
				}
				i = s.urlPassword(text[:urlEnd], i+len("://"))
			default:
				i = s.assignment(text, i)
			}
		}
		if len(text) >= minPhrase {
			s.phrases(text, prose)
		}
	}
	if s.hasUserRules() {
		s.userRules(text)
	}
}

// nextStop returns the index of the next mark, or of the next run that is long enough to be a key.
// It reads blocks of eight bytes. Such a run covers a whole block and the near half of a neighbour,
// so only twelve bytes without a space, which are rare in prose, need a closer look.
func nextStop(text string, from int) (index int, isRun bool) {
	const every, lowerCase, halfBlock = rawjson.EveryByte, 0x20 * rawjson.EveryByte, 32
	i, spacesBefore := from, uint64(rawjson.HighBits)
	for ; i+8 <= len(text); i += 8 {
		block := rawjson.Word(text[i : i+8])
		spaces := rawjson.ZeroBytes(block ^ ' '*every)
		if spacesBefore|spaces<<halfBlock == 0 || spacesBefore>>halfBlock|spaces == 0 {
			if isBase64Block(text[i-4:i+4]) && runAround(text[from:], i-from) {
				return from + spanBack(text[from:], i-from, base64), true
			}
		}
		marks := rawjson.FirstZeroByte(block^':'*every) | rawjson.FirstZeroByte(block^'='*every) | rawjson.FirstZeroByte(block|lowerCase^'{'*every)
		if marks != 0 {
			return i + bits.TrailingZeros64(marks)/8, false
		}
		spacesBefore = spaces
	}
	if spacesBefore == 0 && runAround(text[from:], i-from) {
		return from + spanBack(text[from:], i-from, base64), true
	}
	for i < len(text) && !is(text[i], mark) {
		i++
	}
	return i, false
}

// runAround reports whether the run of base64 characters around i is long enough to be a key.
func runAround(text string, i int) bool {
	start := spanBack(text, i, base64)
	return start+minShapeLength <= len(text) && span(text[:start+minShapeLength], i, base64)-start >= minShapeLength
}

func isBase64Block(eight string) bool {
	return rawjson.ZeroBytes(kindsOfEight(eight)&(uint64(base64)*rawjson.EveryByte)) == 0
}

// longRun scans the run of base64 characters at start, and returns where to go on.
func (s *scanner) longRun(text string, start int, key string, inURL bool) int {
	if at(text, start-1) == '\\' && strings.IndexByte("nrt", text[start]) >= 0 {
		start++ // an escape in text that is not quite JSON
	}
	end := start
	for end+8 <= len(text) && isBase64Block(text[end:end+8]) {
		end += 8
	}
	end = span(text, end, base64)
	// Media would match some short prefix by chance, so a run that long is only checked at its start.
	for i := start; i < end && (i == start || end-start <= maxRandomLength); i = span(text, i, alnum) + 1 {
		if i > start && is(text[i-1], joiner) && !is(text[start], joiner) && kindsIn(text[start:i])&lower != 0 {
			continue // the inside of a slug, such as "low-risk-sk-2024"
		}
		if rule, n := matchShape(text[i:]); n > 0 {
			s.add(text, i, i+n, rule)
			return i + n
		}
	}
	if blockEnd := wrappedBlockEnd(text, start, end); blockEnd > end {
		return blockEnd
	}
	padded := end
	for at(text, padded) == '=' && padded < end+2 {
		padded++
	}
	if !inURL && looksRandom(text[start:end]) && !isReference(text, start, padded, key) {
		s.add(text, start, padded, ruleEntropy)
		return padded
	}
	return end
}
