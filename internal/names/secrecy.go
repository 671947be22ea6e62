package names

import (
	"bytes"
	"strings"
)

// qualifiers may follow a secret word and leave it one, as in SECRET_KEY_BASE or token_prod.
const qualifiers = "base value string data raw plain plaintext hex prod production staging dev test live old new"

// SecrecyOf judges a key, or a text that ends in one, by its last words. It is for
// recorded traffic, where ids, cursors, page tokens and idempotency keys must be kept.
// It runs on every key of every message, and does not allocate.
func SecrecyOf(key string) Secrecy {
	const maxCounter = 2 // as in PASSWORD_2
	for range maxCounter {
		if key != "" && IsDigit(key[len(key)-1]) {
			key = strings.TrimSuffix(key[:len(key)-1], "_")
		}
	}
	if !mayEndInSecretWord(key) {
		return NotSecret
	}
	rest, last := CutLastWord(key)
	if secrecy, isSecretWord := secrecyOfWord(rest, last); isSecretWord || !isJoined(rest) {
		return secrecy
	}
	inCapitals := isUpper(key[len(key)-1])
	isQualifier := AmongFold(last, qualifiers)
	if !isQualifier && (!inCapitals || AmongFold(last, settingWords)) {
		return NotSecret
	}
	secrecy, _ := secrecyOfWord(CutLastWord(rest))
	switch {
	case secrecy == NotSecret:
		return NotSecret
	case !isQualifier:
		return SecretIfGenerated // GITHUB_TOKEN_READONLY
	case secrecy == Secret && !inCapitals:
		return MaybeSecret // password_test may say "passed"
	}
	return secrecy
}

// isJoined reports whether the word after rest is part of a longer name.
func isJoined(rest string) bool {
	if rest == "" {
		return false
	}
	c := rest[len(rest)-1]
	return c == '_' || c == '-' || c == '.' || isLower(c) || isUpper(c) || IsDigit(c)
}

// secrecyOfWord judges the word last, which follows rest.
func secrecyOfWord(rest, last string) (_ Secrecy, isSecretWord bool) {
	const maxWord = 24
	var buffer [maxWord]byte
	name := appendLower(buffer[:0], last[max(0, len(last)-maxWord):])
	isPlural := bytes.HasSuffix(name, []byte("s")) && !bytes.HasSuffix(name, []byte("ss"))
	if isPlural {
		name = name[:len(name)-1]
	}
	w := secretWordEnding(name)
	if w == nil {
		return NotSecret, false
	}
	before, isSuffix := last[len(last)-min(len(last), maxWord):][:len(name)-len(w.word)], len(name) > len(w.word)
	if !isSuffix {
		_, before = CutLastWord(strings.TrimSuffix(rest, "."))
	}
	secrecy, isListed := w.after[string(appendLower(buffer[:0], before[max(0, len(before)-maxWord):]))]
	switch {
	case isListed:
		return secrecy, true
	case isSuffix && !w.suffix:
		return NotSecret, true
	case w.word == "token" && isPlural && !isSuffix:
		return NotSecret, true // a count, such as total_tokens
	case w.word == "key" && (before == "" || !isJoined(rest)):
		return NotSecret, true // any map has keys
	case w.inCapitals != NotSecret && isUpper(last[len(last)-1]) && strings.HasSuffix(rest, "_"):
		return w.inCapitals, true
	}
	return w.atEnd, true
}

// An indexedWord has a secretWord's two lists as one map.
type indexedWord struct {
	secretWord
	after map[string]Secrecy
}

var secretWordsByLastLetter = func() (index [26][]*indexedWord) {
	for _, w := range secretWords {
		after := map[string]Secrecy{}
		for before := range strings.FieldsSeq(w.harmlessAfter) {
			after[before] = NotSecret
		}
		for before := range strings.FieldsSeq(w.secretAfter) {
			after[before] = Secret
		}
		letter := w.word[len(w.word)-1] - 'a'
		index[letter] = append(index[letter], &indexedWord{w, after})
	}
	return index
}()

// secretWordEnding returns the entry that a lower-case word is or ends in, or nil.
func secretWordEnding(name []byte) *indexedWord {
	if len(name) == 0 || !isLower(name[len(name)-1]) {
		return nil
	}
	for _, w := range secretWordsByLastLetter[name[len(name)-1]-'a'] {
		start := len(name) - len(w.word)
		if (start == 0 || start > 0 && (w.suffix || w.secretAfter != "")) && string(name[start:]) == w.word {
			return w
		}
	}
	return nil
}

// An ending has a bit for each letter that may stand third, fourth and fifth from the end of a word.
type ending [3]uint32

// endings describes the secret words, their plurals and the qualifiers, by their last two letters.
var endings = func() (table [32][32]ending) {
	words := strings.Fields(qualifiers)
	for _, w := range secretWords {
		words = append(words, w.word, w.word+"s")
	}
	for _, word := range words {
		n := len(word)
		e := &table[word[n-1]%32][word[n-2]%32]
		for i := range e {
			if i+3 <= n {
				e[i] |= 1 << (word[n-3-i] % 32)
			} else {
				e[i] = ^uint32(0)
			}
		}
	}
	return table
}()

// mayEndInSecretWord rules out nearly every key by its last five letters, unless they are capitals.
func mayEndInSecretWord(key string) bool {
	n := len(key)
	if n < 2 {
		return false
	}
	for i, letters := range &endings[key[n-1]%32][key[n-2]%32] {
		if letters == 0 || i+3 <= n && letters>>(key[n-3-i]%32)&1 == 0 {
			return isUpper(key[n-1]) && isUpper(key[n-2])
		}
	}
	return true
}
