package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// fullStops end a sentence in scripts that put no space after it.
	fullStops = "。！？।؟۔።"
	closers   = `.!?"')]*_` + "`”’»」』）"
)

// sentenceLength returns the length of the first sentence, which is never 0.
func sentenceLength(text string) int {
	for at, r := range text {
		isFullStop := r >= utf8.RuneSelf && strings.ContainsRune(fullStops, r)
		if !isFullStop && r != '.' && r != '!' && r != '?' {
			continue
		}
		rest := text[at+utf8.RuneLen(r):]
		if rest != "" && strings.IndexByte(".!?", rest[0]) >= 0 {
			continue
		}
		rest = strings.TrimLeft(rest, closers[len(".!?"):])
		if isFullStop || endsSentence(text[:at], r, rest) {
			return len(text) - len(rest)
		}
	}
	return len(text)
}

func endsSentence(before string, stop rune, after string) bool {
	next := strings.TrimLeftFunc(after, unicode.IsSpace)
	if next == after {
		return strings.HasPrefix(after, "</") || strings.HasPrefix(after, "<br")
	}
	if stop != '.' {
		return true
	}
	word := strings.TrimLeft(before[strings.LastIndexAny(before, " \t\n")+1:], `("'*_`)
	const longestWord = 100
	next = next[:min(len(next), longestWord)]
	first, _ := utf8.DecodeRuneInString(next)
	switch strings.ToLower(word) {
	case "mr", "mrs", "ms", "dr", "prof", "st", "mt", "vs", "e.g", "i.e", "cf", "approx", "incl", "excl", "sr", "sra", "mme", "z.b", "bzw", "ca":
		return word == "ms" || len(word) == 2 && word == strings.ToUpper(word)
	case "no", "nr", "ref", "conf", "apt", "ste", "fig", "ext", "tel", "acct", "est", "dep", "arr",
		"jan", "feb", "mar", "apr", "jun", "jul", "aug", "sep", "sept", "oct", "nov", "dec":
		following, _, _ := strings.Cut(next, " ")
		return !strings.ContainsAny(following, "#0123456789")
	case "etc", "inc", "ltd", "co", "corp", "jr", "ave", "rd", "blvd", "a.m", "p.m", "u.s", "u.k", "min", "max", "dept":
		return unicode.IsUpper(first)
	}
	if letter, size := utf8.DecodeRuneInString(word); size == len(word) && unicode.IsUpper(letter) {
		// An initial, unless what follows is plainly no surname.
		following, _, _ := strings.Cut(strings.ReplaceAll(next, "'", " "), " ")
		return slices.Contains(strings.Fields("I It The This That Your You We Please"), following)
	}
	isOrdinal := word != "" && len(word) <= 2 && strings.Trim(word, "0123456789") == ""
	return !isOrdinal || !unicode.IsLower(first) && len(strings.Trim(before, "*_ ")) > len(word)
}
