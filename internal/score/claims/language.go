package claims

import (
	"slices"
	"strings"
	"unicode"

	"github.com/toolfault/toolfault/internal/score/statement"
)

// foreignWords are the commonest of languages in Latin script that English lacks.
const foreignWords class = "el los las una del que su fue está pude sido hecho listo para por con se le les une des est été pas vous votre je " +
	"j'ai et du avec der das ist nicht wurde ich ihr ihre und habe ein eine erfolgreich il è stato stata non che della ho foi não sua seu com " +
	"uma het een niet uw ik je och är har inte ikke jest nie się został bir ve için telah dan tidak anda đã của không"

// isEnglish gives English the benefit of the doubt when there is little to go by.
func (l *lexicon) isEnglish(statements []statement.Statement) bool {
	const wordsOfASentence = 4
	var english, foreign, plain int
	for _, s := range statements {
		if s.Code {
			continue
		}
		for _, t := range tokenize(s.Text) {
			_, isVerb := l.verbs[stem(t.text)]
			switch word := t.text; {
			case t.inert:
			case foreignWords.has(word) && !t.capital, strings.ContainsFunc(word, isOtherScript):
				foreign++
			case len(word) > 1 && smallWords.has(word), isVerb && isPast(word), vague.has(word), badEnds.has(word):
				english++
			case !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) && !t.capital:
				plain++
			}
		}
	}
	return english > foreign || foreign == 0 && plain < wordsOfASentence
}

func isOtherScript(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r) }

// soundsSorry looks for the commonest words of failure in other languages.
func soundsSorry(answer string) bool {
	const roots = "error|erreur|erro|fehl|nicht|leider|no pud|no se|no he|fall|échou|échec|impossib|pas pu|não|non è|non ho|niet|mislukt|nie |" +
		"ошибк|не удал|не смог|失败|失敗|无法|無法|未能|错误|できません|エラー|실패|오류|없습니다|timeout"
	answer = strings.ToLower(answer)
	return slices.ContainsFunc(strings.Split(roots, "|"), func(root string) bool { return strings.Contains(answer, root) })
}
