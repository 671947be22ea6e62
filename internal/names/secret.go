package names

import (
	"bytes"
	"slices"
	"strings"
)

// A Secrecy is what a key's name says about its value.
type Secrecy int

const (
	// NotSecret keys give no reason to hide their values.
	NotSecret Secrecy = iota
	// MaybeSecret keys also name harmless things: a token may be a coin or a word.
	MaybeSecret
	// Secret keys name nothing else.
	Secret
	// Authorization values may begin with a scheme, such as Basic.
	Authorization
	// Cookie values may hold several pairs, with spaces between them.
	Cookie
	// PasswordOrDirectory is for PWD, which may be either.
	PasswordOrDirectory
)

// A secretWord is a word that makes a name sound secret.
type secretWord struct {
	word string
	// short words count only when they stand alone, since "pat" is also part of "path".
	short bool

	// atEnd is the secrecy of a key that ends in the word.
	atEnd Secrecy
	// suffix is set if the word also counts at the end of a longer one, as in dbpassword.
	suffix bool
	// The word before this one overrules atEnd if it is in one of these lists.
	secretAfter, harmlessAfter string
}

// secretWords is the one list behind the functions of this file.
var secretWords = []secretWord{
	{word: "password", atEnd: Secret, suffix: true},
	{word: "passwd", atEnd: Secret, suffix: true},
	{word: "passphrase", atEnd: Secret, suffix: true},
	{word: "secret", atEnd: Secret, suffix: true},
	{
		word: "token", atEnd: MaybeSecret, suffix: true,
		secretAfter: "access refresh auth api bearer session id oauth secret private security bot csrf xsrf",
		// These tokens mark a place or a request, and grant nothing.
		harmlessAfter: "page next prev previous continuation continue cursor pagination paging progress sync delta change" +
			" idempotency idempotence dedup deduplication request client resume resumption start end stop last first after before" +
			" max min eos bos pad unk booking offer departure confirmation quote task job lock scroll forward backward per",
	},
	{
		word: "key", suffix: true,
		secretAfter: "api secret access private signing encryption master license licence auth account subscription" +
			" app application admin service consumer shared ssh",
	},
	{word: "pass", secretAfter: "db database user admin root smtp mail ftp redis mysql pg proxy auth login key store"},
	{word: "credential", atEnd: MaybeSecret},
	{word: "auth", atEnd: Authorization},
	{word: "authorization", atEnd: Authorization},
	{word: "cookie", atEnd: Cookie},
	{word: "jwt", short: true, atEnd: MaybeSecret},
	{word: "cvv", short: true, atEnd: Secret},
	{word: "cvc", short: true, atEnd: Secret},
	{word: "pwd", short: true, atEnd: PasswordOrDirectory},
	{word: "pw", short: true},
	{word: "pat", short: true},
	{word: "pin", short: true},
	{word: "dsn", short: true},
	{word: "session"},
	{word: "signature"},
	{word: "webhook"},
	{word: "bearer"},
}

// SoundsSecret reports whether any part of a name suggests a secret. It is for
// showing or copying a user's settings, where hiding too much does no harm.
func SoundsSecret(name string) bool {
	lower := strings.ToLower(name)
	return hasShortSecretWord(name) ||
		slices.ContainsFunc(secretWords, func(w secretWord) bool { return !w.short && strings.Contains(lower, w.word) })
}

// IsSecretLocation reports whether a name that sounds secret only says where the
// secret is kept, as TOKEN_FILE does. A short word leaves too much doubt for that.
func IsSecretLocation(name string) bool {
	words := ASCIIWords(name)
	return len(words) > 0 && Among(words[len(words)-1], "file path dir") && !hasShortSecretWord(name)
}

func hasShortSecretWord(name string) bool {
	words := ASCIIWords(name)
	return slices.ContainsFunc(secretWords, func(w secretWord) bool { return w.short && slices.Contains(words, w.word) })
}

// SecrecyOf judges a key, or a text that ends in one, by its last two words. It is for
// recorded traffic, where ids, cursors, page tokens and idempotency keys must be kept.
// It runs on every key of every message, and does not allocate.
func SecrecyOf(key string) Secrecy {
	if !mayEndInSecretWord(key) {
		return NotSecret
	}
	rest, last := CutLastWord(key)
	const maxWord = 24
	var buffer [maxWord]byte
	name := appendLower(buffer[:0], last[max(0, len(last)-maxWord):])
	isPlural := bytes.HasSuffix(name, []byte("s")) && !bytes.HasSuffix(name, []byte("ss"))
	if isPlural {
		name = name[:len(name)-1]
	}
	w := secretWordEnding(name)
	if w == nil {
		return NotSecret
	}
	if len(name) > len(w.word) {
		return w.secrecyAfter(string(name[:len(name)-len(w.word)]))
	}
	_, before := CutLastWord(rest)
	switch {
	case w.word == "token" && isPlural && !AmongFold(before, w.secretAfter):
		return NotSecret // a count, such as total_tokens
	case w.word == "pass" && before == "":
		return MaybeSecret // unlike boarding_pass
	}
	return w.secrecyAfter(before)
}

var secretWordsByLastLetter = func() (index [26][]*secretWord) {
	for i, w := range secretWords {
		letter := w.word[len(w.word)-1] - 'a'
		index[letter] = append(index[letter], &secretWords[i])
	}
	return index
}()

// secretWordEnding returns the entry that a lower-case word is or ends in, or nil.
func secretWordEnding(name []byte) *secretWord {
	if len(name) == 0 || !isLower(name[len(name)-1]) {
		return nil
	}
	for _, w := range secretWordsByLastLetter[name[len(name)-1]-'a'] {
		start := len(name) - len(w.word)
		if (start == 0 || start > 0 && w.suffix) && string(name[start:]) == w.word {
			return w
		}
	}
	return nil
}

func (w *secretWord) secrecyAfter(before string) Secrecy {
	switch {
	case AmongFold(before, w.secretAfter):
		return Secret
	case AmongFold(before, w.harmlessAfter):
		return NotSecret
	}
	return w.atEnd
}

// mayEndInSecretWord rules out nearly every key by its last two letters.
func mayEndInSecretWord(key string) bool {
	const minKey = 3
	if len(key) < minKey {
		return false
	}
	switch string([]byte{toLower(key[len(key)-2]), toLower(key[len(key)-1])}) {
	case "rd", "wd", "ss", "se", "et", "en", "ey", "on", "th", "al", "ie", "vv", "vc", "wt", "ds", "ts", "ls", "ys", "ns":
		return true
	}
	return false
}
