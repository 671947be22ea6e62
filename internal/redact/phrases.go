package redact

import (
	"math/bits"
	"strings"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// phrases finds the secrets that are announced by words, not by a mark or a long run.
func (s *scanner) phrases(text string, from int) {
	text = text[from:]
	if len(text) < minShapeLength-1 {
		return
	}
	defer s.shift(len(s.found), from)
	s.bearerTokens(text)
	done := 0
	for i := range occurrences(text, pemBegin) {
		if n := privateKeyLength(text[max(i, done):]); i >= done && n > 0 {
			done = i + n
			s.add(text, i, done, rulePrivateKey)
		}
	}
}

// bearerTokens searches for "bearer " at eight offsets at a time, by comparing three
// of its bytes. It skips the last few offsets, where no token would fit.
func (s *scanner) bearerTokens(text string) {
	const scheme, lowerCase = "bearer ", 0x20 * rawjson.EveryByte
	for block := 0; block+6+8 <= len(text); block += 8 {
		window := text[block : block+6+8]
		first, last, after := rawjson.Word(window)|lowerCase, rawjson.Word(window[5:]), rawjson.Word(window[6:])
		for hits := rawjson.ZeroBytes((first ^ 'b'*rawjson.EveryByte) | (last ^ 'r'*rawjson.EveryByte) | (after ^ ' '*rawjson.EveryByte)); hits != 0; hits &= hits - 1 {
			if i := block + bits.TrailingZeros64(hits)/8; strings.HasPrefix(text[i+1:], scheme[1:]) && !is(at(text, i-1), letter) {
				s.bearerToken(text, i+len(scheme))
			}
		}
	}
}

func (s *scanner) bearerToken(text string, start int) {
	end := start
	for c := at(text, end); is(c, base64) || c == '.' || c == '~' || c == '=' || c == '%' || c == '|'; c = at(text, end) {
		end++
	}
	if token := strings.TrimRight(text[start:end], "."); isBearerToken(token) {
		s.add(text, start, start+len(token), ruleBearer)
	}
}
