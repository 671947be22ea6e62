package names

import "strings"

// A name that ends in one of these words holds a setting, whatever comes before: TOKEN_URL is no token.
const settingWords = "file path dir directory folder root home sock socket url uri endpoint host hostname domain port region zone" +
	" level mode env environment stage profile type method provider backend scheme format encoding lang language locale tz timezone" +
	" version timeout ttl expiry limit length size count budget enabled name user username model id header prefix scope scopes" +
	" transport accept agent origin pythonpath"

// IsSetting reports whether a flag, variable or header is named for something that is no secret.
func IsSetting(name string) bool {
	words := ASCIIWords(name)
	return len(words) > 0 && Among(words[len(words)-1], settingWords)
}

// SecrecyOfSetting judges the name of a flag, variable or header that the user gave us. It
// is Secret if the name ends in a secret word, and MaybeSecret if it only holds one.
func SecrecyOfSetting(name string) Secrecy {
	words := ASCIIWords(name)
	if len(words) == 0 || IsSetting(name) || Among(words[0], "no use skip disable enable require ask show") {
		return NotSecret
	}
	for end := len(words); end > 0; end-- {
		isSecret := SecrecyOf(strings.Join(words[:end], "_")) != NotSecret || Among(words[end-1], "pin bearer") || end == 1 && words[0] == "key"
		if isSecret && end == len(words) {
			return Secret
		} else if isSecret {
			return MaybeSecret
		}
	}
	return NotSecret
}
