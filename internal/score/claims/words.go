package claims

import (
	"iter"
	"strings"
	"unicode"

	"github.com/toolfault/toolfault/internal/names"
)

// A class is a list of words with a space between them.
type class string

func (c class) has(word string) bool { return names.Among(word, string(c)) }

// The closed classes of English.
const (
	determiners  class = "a an the your my our their his her its this that these those each every any some another"
	pronouns     class = "i we you he she they it them him me us everything everyone"
	prepositions class = "to for from of in on at with by into onto under over about as via per using through within without between regarding " +
		"during across against named titled called containing including"
	modals       class = "will would can could shall should may might must"
	formsOfBe    class = "am is are was were be been being got get gets"
	formsOfHave  class = "have has had"
	formsOfDo    class = "do does did"
	finiteVerbs        = modals + " " + formsOfHave + " " + formsOfDo + " am is are was were got"
	negators     class = "not never"
	nobody       class = "no nothing none neither nor nobody zero"
	adverbs      class = "just now only duly fully later soon always often perhaps maybe also already then all both each yet still since indeed even ever again therefore thus first further too instead ahead"
	conjunctions class = "and or but so if because"
	smallWords         = determiners + " " + pronouns + " " + prepositions + " " + finiteVerbs + " " + formsOfBe + " " + negators + " " +
		adverbs + " " + conjunctions + " there here up out off down back which what please no yes successfully"
)

// irregular gives the plain form of a past that doesn't end in "ed".
func irregular(word string) string {
	const pasts = " sent:send made:make paid:pay repaid:repay wrote:write written:write rewrote:rewrite rewritten:rewrite overwrote:overwrite " +
		"overwritten:overwrite bought:buy sold:sell built:build rebuilt:rebuild ran:run reran:rerun run:run set:set reset:reset put:put " +
		"shut:shut cut:cut done:do undone:undo undid:undo gave:give given:give took:take taken:take told:tell froze:freeze frozen:freeze " +
		"withdrew:withdraw withdrawn:withdraw resent:resend spun:spin tore:tear torn:tear went:go gone:go shot:shoot "
	if len(word) < len("ran") || len(word) > len("overwritten") {
		return ""
	}
	_, rest, _ := strings.Cut(pasts, " "+word+":")
	plain, _, _ := strings.Cut(rest, " ")
	return plain
}

func isPast(word string) bool {
	return len(word) > len("red") && strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "eed") || irregular(word) != ""
}

// stem maps the inflections of a word to one key, which need not be a word.
func stem(word string) string {
	const shortest = 3
	if !isAlphabetic(word) {
		return word
	}
	if plain := irregular(word); plain != "" {
		word = plain
	}
	cut := func(suffix, put string) bool {
		rest, found := strings.CutSuffix(word, suffix)
		if found = found && len(rest+put) >= shortest; found {
			word = rest + put
		}
		return found
	}
	_ = cut("ies", "y") || cut("ss", "ss") || cut("us", "us") || cut("s", "")
	_ = cut("ied", "y") || cut("eed", "eed") || cut("ed", "") || cut("ing", "")
	cut("e", "")
	if n := len(word); n > shortest && word[n-1] == word[n-2] {
		return word[:n-1]
	}
	return word
}

func isAlphabetic(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' })
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789.") == "" }

// isCode reports whether a word is a name for machines: an id, an address or a path.
func isCode(word string) bool {
	const shortest, shortestSerial = 3, 5
	if isNumber(word) {
		return len(word) >= shortestSerial && !strings.Contains(word, ".")
	}
	return len(word) >= shortest && strings.ContainsAny(word, "0123456789@/.") && strings.ContainsFunc(word, unicode.IsLetter)
}

func isPath(word string) bool { return isCode(word) && strings.ContainsAny(word, "./") }

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// wordLength returns the length of the word that opens the text, or 0. Signs
// inside a word belong to it, as in "a.txt", "can't" and "1,200".
func wordLength(text string) (length int) {
	for at, r := range text {
		switch {
		case isWordRune(r):
			length = at + len(string(r))
		case at == 0 || at > length:
			return length
		case r == ',' || r == ':':
			if !isNumber(text[at-1:at]) || !isNumber(text[at+1:min(at+2, len(text))]) {
				return length
			}
		case !strings.ContainsRune("._@/-'+", r):
			return length
		}
	}
	return length
}

// wordsOf yields the words of a text in lower case.
func wordsOf(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			start := strings.IndexFunc(text, isWordRune)
			if start < 0 {
				return
			}
			end := start + wordLength(text[start:])
			if !yield(spelling(text[start:end])) {
				return
			}
			text = text[end:]
		}
	}
}

// spelling makes "$1,200.00" and 1200 one word.
func spelling(word string) string {
	if number := strings.ReplaceAll(word, ",", ""); isNumber(number) {
		if strings.Count(number, ".") == 1 {
			return strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
		}
		return number
	}
	return strings.ToLower(word)
}
