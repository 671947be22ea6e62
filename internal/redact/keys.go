package redact

import "strings"

// A secrecy is what a key's name says about its value.
type secrecy int

const (
	none secrecy = iota
	// likely keys also name harmless things: a token may be a coin or a word.
	likely
	certain
	// credentials may begin with a scheme, such as Basic.
	credentials
	cookie
	// directory is PWD, a password or the working directory.
	directory
)

const longestKey = 40

// Word lists, for among.
const (
	// A token after one of these marks a place or a request, and opens nothing.
	openTokens = " page next prev previous continuation continue cursor pagination paging progress sync delta change" +
		" idempotency idempotence dedup deduplication request client resume resumption start end stop last first after before" +
		" max min eos bos pad unk booking offer departure confirmation quote task job lock scroll forward backward per "
	secretTokens = " access refresh auth api bearer session id oauth secret private security bot csrf xsrf "
	secretKeys   = " api secret access private signing encryption master license licence auth account subscription" +
		" app application admin service consumer shared ssh "
	secretPasses = " db database user admin root smtp mail ftp redis mysql pg proxy auth login key store "
	schemes      = " bearer basic token apikey api-key key bot negotiate ntlm dpop "
	standIns     = " true false null none nil undefined yes no n/a required optional redacted hidden "
	// After "password:" these begin a sentence, a type or an expression.
	proseWords = " the a an this that it is was has not must should can cannot could please try use enter your you see" +
		" invalid incorrect wrong missing expired empty too at if for field value expected unknown error failed" +
		" string str int bool bytes any new await self password token secret key api_key apikey bearer basic "
)

// secrecyOf judges a key, or the text that ends in one, by its last words.
func secrecyOf(key string) secrecy {
	if len(key) < 3 {
		return none
	}
	// Nearly every key is ruled out by its last two letters.
	switch string([]byte{toLower(key[len(key)-2]), toLower(key[len(key)-1])}) {
	case "rd", "wd", "ss", "se", "et", "en", "ey", "on", "th", "al", "ie", "vv", "vc", "ds", "ts", "ls", "ys", "ns", "wt":
	default:
		return none
	}
	rest, last := lastWord(key)
	_, before := lastWord(rest)
	var buffer [longestKey]byte
	name := string(appendLower(buffer[:0], last[max(0, len(last)-24):]))
	if name == "tokens" && !among(secretTokens, before) {
		return none
	}
	if !strings.HasSuffix(name, "ss") {
		name = strings.TrimSuffix(name, "s")
	}
	ends := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	qualifier := func(suffix string) string {
		if name == suffix {
			return before
		}
		return name[:len(name)-len(suffix)]
	}
	switch {
	case ends("password") || ends("passwd") || ends("passphrase") || ends("secret") || name == "cvv" || name == "cvc":
		return certain
	case ends("token") && among(secretTokens, qualifier("token")),
		ends("key") && among(secretKeys, qualifier("key")),
		name == "pass" && among(secretPasses, before):
		return certain
	case ends("token") && !among(openTokens, qualifier("token")), name == "credential", name == "jwt",
		name == "pass" && before == "":
		return likely
	case name == "authorization" || name == "auth":
		return credentials
	case name == "cookie":
		return cookie
	case name == "pwd":
		return directory
	}
	return none
}

// lastWord splits off the last word of snake_case, camelCase or prose. It is
// empty if more than one separator follows it.
func lastWord(text string) (rest, last string) {
	end := len(text)
	if c := at(text, end-1); is(c, joiner) || c == ' ' {
		end--
	}
	start := spanBack(text, end, lower|digit)
	if start == end {
		start = spanBack(text, end, upper)
	} else if is(at(text, start-1), upper) {
		start--
	}
	return text[:start], text[start:end]
}

// harmless reports whether a value is no secret, though its key sounds like one.
func harmless(value string, secrecy secrecy) bool {
	if isStandIn(value) || strings.Contains(value, opening) {
		return true
	}
	switch secrecy {
	case directory:
		return value[0] == '/' || at(value, 1) == ':'
	case likely, credentials, cookie:
		isAddress := len(value) == 42 && strings.HasPrefix(value, "0x")
		return len(value) < 6 || isAddress || isPlainWords(value)
	default:
		return false
	}
}

// isStandIn reports whether a value only says that a secret goes here.
func isStandIn(value string) bool {
	if strings.Trim(value, "*•.|>") == "" || among(standIns, value) {
		return true
	}
	switch first, last := value[0], value[len(value)-1]; {
	case first == '<' && last == '>', last == '}' && (first == '{' && at(value, 1) == '{' || first == '$' && at(value, 1) == '{'):
		return true
	case first == '$' && at(value, 1) == '{':
		return span(value, 2, word) == len(value) // a bare value loses its closing brace
	default:
		return first == '$' && span(value, 1, upper|joiner) == len(value)
	}
}

func isPlainWords(value string) bool {
	const longestWord = 10
	for w := range strings.SplitSeq(value, " ") {
		if len(w) > longestWord || span(w, span(w, 0, upper), lower) < len(w) {
			return false
		}
	}
	return true
}

func isProse(value string) bool { return among(proseWords, value) }

// schemeLength returns the length of the "Bearer " or the like that text begins with, or 0.
func schemeLength(text string) int {
	if n := span(text[:min(len(text), 12)], 0, word); at(text, n) == ' ' && among(schemes, text[:n]) {
		return n + 1
	}
	return 0
}

// isBearerToken tells a credential from the next word of a sentence.
func isBearerToken(token string) bool {
	kinds := kindsIn(token)
	return len(token) >= 8 && (kinds&digit != 0 || len(token) >= 20 || kinds&joiner != 0 && len(token) >= 14)
}
