package provenance

import (
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toolfault/toolfault/internal/names"
)

const (
	digits   = "0123456789"
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	hexits   = digits + "abcdef"
)

func only(text, alphabet string) bool { return text != "" && strings.Trim(text, alphabet) == "" }
func hasDigit(text string) bool       { return strings.ContainsAny(text, digits) }

func countDigits(text string) (n int) {
	for i := range len(text) {
		if names.IsDigit(text[i]) {
			n++
		}
	}
	return n
}

// letterAt returns the size of the digit or Latin letter at an offset, or 0.
// Other scripts end a word, since some of them have no spaces.
func letterAt(text string, at int) int {
	switch {
	case at >= len(text):
		return 0
	case names.IsAlphanumeric(text[at]):
		return 1
	case text[at] < utf8.RuneSelf:
		return 0
	}
	if r, size := utf8.DecodeRuneInString(text[at:]); unicode.Is(unicode.Latin, r) {
		return size
	}
	return 0
}

// words yields runs of letters and digits, with any of the joiners inside them.
func words(text, joiners string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at < len(text); at++ {
			end := at
			for {
				if size := letterAt(text, end); size > 0 {
					end += size
				} else if end > at && letterAt(text, end+1) > 0 && strings.IndexByte(joiners, text[end]) >= 0 {
					end++
				} else {
					break
				}
			}
			if end > at && !yield(at, text[at:end]) {
				return
			}
			at = end
		}
	}
}

// inWord are the marks that may stand inside an identifier.
const inWord = "-_.@+"

// keyOf keeps what two spellings of one identifier have in common.
func keyOf(value string) string {
	key := make([]byte, 0, len(value))
	for i := range len(value) {
		if names.IsAlphanumeric(value[i]) {
			key = append(key, value[i]|0x20)
		}
	}
	return string(key)
}

// shapeOf is the same for identifiers that one scheme could have issued.
func shapeOf(word string) string {
	if strings.Contains(word, "@") {
		return "@"
	}
	if ending := extension(word); ending != "" {
		return "." + ending
	}
	if names.IsUUID(word) {
		return "uuid"
	}
	var shape []byte
	for at, run := range words(word, "") {
		if at > 0 {
			shape = append(shape, word[at-1])
		}
		switch {
		case only(run, digits):
			shape = strconv.AppendInt(append(shape, '9'), int64(len(run)), 10)
		case only(run, capitals+digits):
			shape = strconv.AppendInt(append(shape, 'X'), int64(len(run)), 10)
		case hasDigit(run):
			shape = strconv.AppendInt(append(shape, 'x'), int64(len(run)), 10)
		default:
			shape = append(shape, 'a')
		}
	}
	return string(shape)
}

// extension returns the ending of a file's or a host's name, or "".
func extension(word string) string {
	dot := strings.LastIndexByte(word, '.')
	if ending := word[dot+1:]; dot > 1 && len(ending) >= 2 && len(ending) <= 7 && only(ending, "abcdefghijklmnopqrstuvwxyz") {
		return ending
	}
	return ""
}

func isHash(word string) bool {
	return len(word) >= 7 && only(word, hexits) && hasDigit(word) && !only(word, digits)
}

// isRandom tells a code of letters such as QXPMTA from a word in capitals.
func isRandom(word string) bool {
	consonants, rare := 0, 0
	for i, c := range word {
		if consonants++; strings.ContainsRune("AEIOUY", c) {
			consonants = 0
		}
		if strings.ContainsRune("JQXZ", c) {
			rare++
		}
		if consonants == 5 || rare == 2 || c == 'Q' && !strings.HasPrefix(word[i:], "QU") {
			return true
		}
	}
	return false
}

// isShouted knows the words that answers put in capitals where a code could be.
func isShouted(word string) bool {
	word = strings.ToLower(word)
	for _, ending := range [...]string{"ed", "ing", "tion", "able", "ment"} {
		if strings.HasSuffix(word, ending) && len(word) > 6 {
			return true
		}
	}
	return names.Among(word, "unknown error failed failure success complete active inactive closed denied booked placed cancel refund return "+
		"confirm please status number total invalid valid empty timeout false important urgent online offline basic economy business "+
		"first silver member regular paypal https below above again never cannot before after change update delete select insert "+
		"create credit debit locked paused unpaid queued issued posted merged ready draft found exists notice action "+
		"order flight ticket amount details summary price needed listed shown given exactly always within should")
}

// isQuantity knows 512GB, 2-piece, 1920x1080, 10am and 3rd.
func isQuantity(word string) bool {
	for _, part := range words(strings.ToLower(word), ".") {
		unit := strings.TrimLeft(part, digits+".x")
		switch {
		case !names.IsDigit(word[0]), len(part)-len(unit) > 5 && !strings.ContainsAny(part, ".x"):
			return false
		case unit == "", !hasDigit(part), only(part, digits+"hms"):
		case !names.Among(unit, "kb mb gb tb pb kib mib gib tib bit kbps mbps gbps hz khz mhz ghz mah wh kwh w kw v mp p k fps dpi px ppi rpm "+
			"mm cm m km in inch ft mi mph kmh mg g kg lb lbs oz ml l gal ms s sec secs min mins h hr hrs hour hours d day days "+
			"am pm st nd rd th usd eur gbp jpy chf cad aud pcs pc pack bar psi db atm btu lm nm"):
			return false
		}
	}
	return !only(word, digits+"-")
}

// isCommonName knows standards, versions and sums such as SHA256, v1.2.3 and USD120.
func isCommonName(word string) bool {
	word = strings.ToLower(word)
	first := strings.IndexAny(word, digits)
	if first <= 0 || isPlainCode(strings.ToUpper(word)) || countDigits(word) > 5 && !strings.Contains(word, ".") {
		return false
	}
	return names.Among(strings.TrimRight(word[:first], "-_"), "iso rfc utf sha md aes rsa tls ssl http ipv ipx ip ieee usb hdmi wpa ddr lpddr "+
		"rtx gtx covid base oauth win windows python gpt utc gmt wifi wi-fi iphone int uint float arm amd usd eur gbp jpy chf top pep") ||
		word[0] == 'v' && only(word[1:], digits+".") && strings.Contains(word, ".") || names.Among(word, "x86_64 x86-64 h.264 h.265")
}

// isPlainCode reports whether a word is an identifier by its spelling alone.
func isPlainCode(word string) bool {
	if names.IsUUID(word) || isHash(word) {
		return true
	}
	for _, run := range words(word, "") {
		changes := 0
		for i := 1; i < len(run); i++ {
			if names.IsDigit(run[i]) != names.IsDigit(run[i-1]) {
				changes++
			}
		}
		if changes >= 2 && len(run) >= 6 && (len(run) >= 12 || only(run, capitals+digits)) || countDigits(run) >= 5 && names.IsLetter(word[0]) {
			return true
		}
	}
	return false
}

// isCalendar knows dates, quarters, ranges of years and the starts of timestamps.
func isCalendar(word string) bool {
	if name := strings.Trim(word, digits+"-"); name != word && countDigits(word) <= 6 && len(word) <= 11 &&
		(len(name) == 3 && monthOf(name) > 0 || names.Among(name, "FY CY") || name == "Q" && isYear(word[max(0, len(word)-4):]) && len(word) == 7 && word[2] == '-') {
		return true
	}
	word, _, _ = strings.Cut(word, "T")
	shape := shapeOf(word)
	return names.Among(shape, "94-92-92 92-92-94 91-92-94 92-91-94 91-91-94 94-92 92-a-94 91-a-94") || shape == "94-94" && isYear(word[:4])
}

func isYear(word string) bool {
	return len(word) == 4 && only(word, digits) && word > "1900" && word < "2100"
}

// isPlaceholder knows a pattern such as W0000000 or ORD-XXXX.
func isPlaceholder(value string) bool {
	key := keyOf(value)
	return strings.Contains(key, "xxxx") || strings.Contains(key, "yyyy") || strings.Contains(key, "nnnn") ||
		strings.Contains(key, "0000") && !strings.ContainsAny(key, digits[1:])
}
