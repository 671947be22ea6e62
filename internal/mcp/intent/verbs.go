package intent

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// A Verb is the sort of thing that a write does.
type Verb int

// The sorts of write. A repeat of Set or Remove usually changes nothing more.
const (
	Other  Verb = iota
	Create      // makes a new thing
	Send        // tells someone
	Pay         // moves money
	Edit        // changes a thing, starting from how it is
	Set         // gives a thing a stated value
	Remove
)

const (
	// readingVerbs leaves out "query", which often runs any SQL, and "check", which checks in and out.
	readingVerbs = "get list search read find fetch describe show view lookup retrieve count inspect browse peek"
	// lookingWords suggest a read without settling it.
	lookingWords = "query check status info details stats history log logs diff tree ls cat scan exists head ping health version help " +
		"calculate compute convert estimate evaluate validate verify analyze analyse summarize translate geocode preview explain " +
		"aggregate compare forecast weather quote top whoami blame test lint plan recall download screenshot " +
		"scrape extract directions distance"
	// runningVerbs say that the arguments decide what the tool does.
	runningVerbs = "run execute exec manage start"
	// joiningWords add a second action to the first, as in get_or_create.
	joiningWords = "and or then else n"
)

// A verbList holds the words that are verbs wherever they stand in a name, and
// those that are nouns after a reading verb (get_order).
type verbList struct{ always, unlessRead string }

var writingVerbs = [...]verbList{
	Other:  {"execute exec acquire consume dequeue ack acknowledge", "run manage start build rebuild refresh sync sort"},
	Create: {"create add insert append prepend submit upload enqueue generate register reserve", "book clone commit copy deploy export fork import make new open order place schedule seed store trigger"},
	Send:   {"send publish", "post broadcast forward invite notify reply"},
	Pay:    {"buy sell pay sale", "charge refund transfer deposit withdraw"},
	Edit:   {"toggle increment decrement incr decr incrby pop push lpush rpush", "adjust bump migrate"},
	Set: {"set update edit modify replace reorder apply write put save upsert rename move mark assign approve reject enable disable lock unlock subscribe unsubscribe reset",
		"archive change checkout close complete install label merge patch pin resolve restart restore scale share stop transition turn"},
	Remove: {"delete del remove clear purge wipe erase destroy drop prune cancel revoke", "rm trash uninstall"},
}

// verbOf returns the sort of the first writing verb among words.
func verbOf(words []string) (_ Verb, found bool) {
	for _, word := range words {
		for verb, list := range writingVerbs {
			if Verb(verb) != Other && names.Among(word, list.always) {
				return Verb(verb), true
			}
		}
	}
	for _, word := range words {
		for verb, list := range writingVerbs {
			if Verb(verb) != Other && names.Among(word, list.unlessRead) {
				return Verb(verb), true
			}
		}
	}
	return Other, slices.ContainsFunc(words, mayWrite)
}

// recordsSomething tells log_workout from git_log and log_search.
func recordsSomething(words []string) bool {
	return len(words) > 1 && names.Among(words[0], "log record") && !hasAny(words[1:], lookingWords+" "+readingVerbs+" tail in out entries lines level")
}

func alwaysWrites(word string) bool {
	return slices.ContainsFunc(writingVerbs[:], func(list verbList) bool { return names.Among(word, list.always) })
}

func mayWrite(word string) bool {
	return alwaysWrites(word) ||
		slices.ContainsFunc(writingVerbs[:], func(list verbList) bool { return names.Among(word, list.unlessRead) })
}

func hasAny(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return names.Among(word, list) })
}

// NameReads reports whether a tool's name leaves no doubt that it only reads.
// A write taken for a read would hide an effect, so doubt means no.
func NameReads(name string) bool { return startsWithReadingVerb(name) || endsInReadingVerb(name) }

func startsWithReadingVerb(name string) bool {
	prefix, action := splitName(name)
	if len(action) > 2 && !names.Among(action[0], readingVerbs) && isVerbHere(action[1], action[len(action)-1]) {
		prefix, action = append(prefix, action[0]), action[1:]
	}
	return len(action) > 0 && names.Among(action[0], readingVerbs) &&
		!slices.ContainsFunc(action[1:], alwaysWrites) && !hasAny(action, joiningWords) &&
		!slices.ContainsFunc(prefix, mayWrite) && !hasAny(prefix, joiningWords)
}

// endsInReadingVerb covers names such as issue__comment_list. Some reading verbs
// are nouns too (shuffle_list), so those need a plural or a namespace to show that
// the name is built from things and then a verb.
func endsInReadingVerb(name string) bool {
	prefix, action := splitName(name)
	if len(action) < 2 {
		return false
	}
	things, verb := slices.Concat(prefix, action[:len(action)-1]), action[len(action)-1]
	switch {
	case slices.ContainsFunc(things, alwaysWrites), hasAny(things, joiningWords):
		return false
	case names.Among(verb, "get describe retrieve"):
		return true
	case mayWrite(action[0]):
		return false
	}
	return names.Among(verb, "search find lookup inspect") ||
		names.Among(verb, "list show view count") && (len(prefix) > 0 || isPlural(things[len(things)-1]))
}

// splitName cuts at the last separator that is stronger than a word break.
func splitName(name string) (namespace, local []string) {
	cut := strings.LastIndexAny(name, "./:") + 1
	if i := strings.LastIndex(name, "__"); i >= cut {
		cut = i + len("__")
	}
	return names.LetterWords(name[:cut]), names.LetterWords(name[cut:])
}

// isVerbHere reports whether the second word of a name is a reading verb behind
// a product's name, as in github_list_issues, and not a noun behind some other
// verb, as in rebuild_search_index.
func isVerbHere(second, last string) bool {
	if names.Among(second, "list search") {
		return isPlural(last) && !names.Among(last, "items entries members elements results terms filters indexes indices settings")
	}
	return names.Among(second, "get describe retrieve find")
}

func isPlural(word string) bool {
	return strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us")
}

// opensToLook tells open_file from open_ticket.
func opensToLook(words []string) bool {
	at := slices.IndexFunc(words, mayWrite)
	return at >= 0 && words[at] == "open" && !slices.ContainsFunc(words[at+1:], mayWrite) && hasAny(words, "node nodes file files page tab url link document folder")
}

// writesByName judges the name of a tool, an action or a program. It returns
// unknown for a name that has no word that we know.
func writesByName(name string, unknown Answer) Answer {
	words := names.LetterWords(name)
	switch {
	case NameReads(name):
		return No
	case len(words) > 0 && names.Among(words[len(words)-1], "query search") && !slices.ContainsFunc(words, alwaysWrites):
		return Maybe // as in post_database_query
	case opensToLook(words):
		return Maybe
	case slices.ContainsFunc(words, func(word string) bool { return mayWrite(word) && !names.Among(word, runningVerbs) }):
		return Yes
	case hasAny(words, lookingWords), hasAny(words, readingVerbs):
		return Maybe
	}
	return unknown
}
