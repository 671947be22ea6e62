package names

import (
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
	// SecretIfGenerated keys mostly name other things, so the value must look like a key.
	SecretIfGenerated
)

// A secretWord is a word that makes a name sound secret.
type secretWord struct {
	word string
	// short words count only when they stand alone, since "pat" is also part of "path".
	short bool
	// onlyAtEnd words say nothing without the word before them.
	onlyAtEnd bool

	// atEnd is the secrecy of a key that ends in the word.
	atEnd Secrecy
	// inCapitals, if set, replaces atEnd in a variable's name, such as STRIPE_KEY.
	inCapitals Secrecy
	// suffix is set if the word also counts at the end of any longer one, as in dbpassword.
	// Others count only after one of secretAfter: apikey does, and monkey doesn't.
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
		word: "key", atEnd: SecretIfGenerated, inCapitals: MaybeSecret,
		// These keys find or order things, or are published.
		harmlessAfter: "primary foreign sort partition hash range unique composite natural surrogate cache object row column idempotency" +
			" idempotence dedup dedupe deduplication public publishable pub issue project group shard routing lookup index order join map" +
			" item record parent child start end last first next evaluated translation message config setting flag feature metric tag" +
			" label field s3 file blob bucket lock hot shortcut meta business correlation entity space parameter page thread event" +
			" continuation pagination cursor request transaction booking document resource customer product",
		secretAfter: "api secret access private signing encryption master license licence auth account subscription" +
			" app application admin service consumer shared preshared ssh",
	},
	{
		word: "pass", atEnd: MaybeSecret, inCapitals: Secret,
		secretAfter:   "db database user admin root smtp mail ftp redis mysql pg proxy auth login key store require ssh",
		harmlessAfter: "boarding day season rail bus ski guest gate mobile wallet render compiler first second last single multi test tests must",
	},
	{word: "passcode", atEnd: Secret},
	{word: "code", short: true, onlyAtEnd: true, secretAfter: "recovery backup"},
	{word: "salt", short: true, atEnd: SecretIfGenerated, inCapitals: MaybeSecret},
	{word: "pepper", short: true, atEnd: SecretIfGenerated},
	{word: "psk", short: true, atEnd: Secret},
	{word: "cred", short: true, atEnd: MaybeSecret},
	{word: "credential", atEnd: MaybeSecret},
	{word: "auth", atEnd: Authorization},
	{word: "authorization", atEnd: Authorization},
	{word: "cookie", atEnd: Cookie},
	{word: "jwt", short: true, atEnd: MaybeSecret},
	{word: "cvv", short: true, atEnd: Secret},
	{word: "cvc", short: true, atEnd: Secret},
	{word: "pwd", short: true, atEnd: PasswordOrDirectory},
	{word: "pw", short: true, atEnd: MaybeSecret, inCapitals: Secret, secretAfter: "db user admin root bind"},
	{word: "pat", short: true, atEnd: SecretIfGenerated, inCapitals: MaybeSecret},
	{word: "pin", short: true, secretAfter: "admin user card sim account security atm"},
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
	return slices.ContainsFunc(secretWords, func(w secretWord) bool { return w.short && !w.onlyAtEnd && slices.Contains(words, w.word) })
}
