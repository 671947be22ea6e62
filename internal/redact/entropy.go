package redact

import (
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// Shorter random strings are mostly ids, and longer ones are data.
const (
	minRandomLength = 32
	maxRandomLength = 200
)

// referenceWords name random strings that grant no access.
const referenceWords = " id ids uid uuid guid gid sid cid oid identifier ref reference references number cursor page next prev previous" +
	" after before offset marker continuation pagination sync delta progress resume idempotency request trace nonce etag" +
	" hash digest checksum sha sha1 sha256 sha384 sha512 md5 h1 integrity fingerprint thumbprint signature revision rev version commit" +
	" data blob base64 b64 bytes image audio thumbnail file filename path dir folder directory url uri link href slug" +
	" booking confirmation order offer transaction tx txid address public pubkey mint "

// looksRandom reports whether a run of base64 characters mixes its kinds as a
// generated key does. Hex digests, UUIDs, words and camelCase don't.
func looksRandom(run string) bool {
	if len(run) < minRandomLength || len(run) > maxRandomLength || names.IsUUID(run) || kindsIn(run)&letter != letter {
		return false
	}
	var seen [256]bool
	distinct, changes, separators, nonHex := 0, 0, 0, 0
	for i := range len(run) {
		c, previous := run[i], classes[at(run, i-1)]
		if !seen[c] {
			seen[c], distinct = true, distinct+1
		}
		if 'f' < c && c <= 'z' || 'F' < c && c <= 'Z' {
			nonHex++
		}
		switch kind := classes[c]; {
		case kind&alnum == 0:
			separators++
		case previous&alnum != 0 && kind != previous && (previous != upper || kind != lower):
			changes++
		}
	}
	// The kind of character changes at about 45 of 100 places in a random key, and at about 20 in a name.
	needed := 26
	if kindsIn(run)&digit == 0 {
		needed = 20
		if strings.Count(run, "e")+strings.Count(run, "t")+strings.Count(run, "a") > len(run)/8 {
			return false
		}
	}
	return changes*100 >= needed*len(run) && distinct >= 20 && nonHex > 2 && separators <= len(run)/8
}

// isReference reports whether the random string text[start:end] is an id, a
// cursor, a hash, media or a path, by its form or by what it is called.
func isReference(text string, start, end int, key string) bool {
	run := text[start:end]
	for prefix := range strings.SplitSeq("eyJ Y3Vyc29y iVBORw0K R0lGOD UklGR JVBER PHN2Zy / sha1- sha256- sha384- sha512-", " ") {
		if strings.HasPrefix(run, prefix) && (prefix != "/" || len(run) != 40) {
			return true
		}
	}
	prefix := span(run, 0, lower)
	hasTypePrefix := prefix >= 2 && is(at(run, prefix), joiner) || prefix >= 3 && at(run, prefix) == '/'
	isDriveID := run[0] == '1' && (len(run) == 33 || len(run) == 44)
	isContentID := strings.HasPrefix(run, "Qm") && len(run) == 46
	inFileName := at(text, start-1) == '\\' || at(text, start-1) == '.' && run[0] == '/' ||
		at(text, end) == '.' && is(at(text, end+1), lower) && span(text, end+1, alnum) <= end+6
	if hasTypePrefix || isDriveID || isContentID || inFileName {
		return true
	}
	lineBefore := text[max(0, start-maxKeyLength):start]
	lineBefore = lineBefore[strings.LastIndexByte(lineBefore, '\n')+1:]
	return namesReference(lineBefore) || len(run) == len(text) && namesReference(key)
}

// namesReference looks at the last three words of a key, or of the text before a value.
func namesReference(text string) bool {
	for i := range 3 {
		for text != "" && !is(text[len(text)-1], alnum) {
			text = text[:len(text)-1]
		}
		rest, last := names.CutLastWord(text)
		if upperStart := spanBack(rest, len(rest), upper); last != "" && kindsIn(last)&lower == 0 {
			rest, last = rest[:upperStart], text[upperStart:] // SHA256
		}
		if names.AmongFold(last, referenceWords) {
			return true
		}
		// "page token" is a reference and "token" is not; "page secret" never is.
		if i == 0 && names.SecrecyOf(last) == names.Secret {
			return false
		}
		text = rest
	}
	return false
}

// wrappedBlockEnd returns the end of the lines of base64, as in mail or a
// certificate, of which text[start:end] is the first; or end if it stands alone.
func wrappedBlockEnd(text string, start, end int) int {
	width := end - start
	if width != 60 && width != 64 && width != 76 || kindsIn(text[start:end])&joiner != 0 {
		return end
	}
	for lines := 1; ; lines++ {
		next := span(text, end, space)
		nextEnd := span(text, next, alnum|slash)
		isLine := strings.Contains(text[end:next], "\n") && nextEnd > next && nextEnd-next <= width
		if !isLine || lines == 1 && nextEnd-next < width && at(text, nextEnd) != '=' || is(at(text, nextEnd), joiner) {
			return end
		}
		if nextEnd-next < width {
			if following := at(text, nextEnd); following == '=' && !is(at(text, nextEnd+1), alnum) || following == '\r' || following == '\n' || following == 0 {
				return nextEnd
			}
			return end
		}
		end = nextEnd
	}
}
