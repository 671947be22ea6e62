package intent

import (
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/sqltext"
)

// maxCodeSize bounds the SQL or shell text that is parsed. A longer one is taken to write.
const maxCodeSize = 256 << 10

// inside is what the arguments of a general tool tell it to do.
type inside struct {
	writes Answer
	// argument is the one that says so.
	argument string
	// changes are the writes in SQL or a shell command.
	changes []Change
	// action is the word of an action, mode or method argument.
	action   string
	overHTTP bool
}

// lookInside finds SQL, a shell command, an HTTP method or an action among the
// arguments. If there are several, the one that writes most decides.
func lookInside(tool string, arguments []byte) (most inside, found bool) {
	if len(arguments) == 0 || arguments[0] != '{' {
		return most, false
	}
	var words []string
	rawjson.Members(arguments, func(argument string, value []byte) {
		key := names.Fold(argument)
		if !names.Among(key, sqlArguments) && !names.Among(key, shellArguments) && !names.Among(key, actionArguments) {
			return
		}
		if words == nil {
			words = names.LetterWords(tool)
		}
		in, understood := readArgument(words, key, value, arguments)
		// In save_query and create_webhook, a SELECT or a GET is only what gets stored.
		if !understood || in.writes == No && storesItsArguments(words, key) {
			return
		}
		if !found || in.writes > most.writes {
			most, found = in, true
			most.argument = argument
		}
	})
	return most, found
}

const (
	sqlArguments    = "sql query queries statement statements stmt sqlquery querystring cypher"
	shellArguments  = "command commands cmd script commandline clicommand argv"
	actionArguments = "action operation op mode method httpmethod verb subcommand"
)

func readArgument(tool []string, key string, value, arguments []byte) (_ inside, understood bool) {
	texts := textsOf(value)
	text := strings.Join(texts, "\n")
	switch {
	case text == "":
		return inside{}, false
	case len(text) > maxCodeSize:
		return inside{writes: Maybe}, true
	case names.Among(key, actionArguments):
		return readAction(key, text)
	case hasAny(tool, "search find explain validate format"):
		return inside{}, false // it is only looked for, or looked at
	case names.Among(key, sqlArguments):
		return readStatements(bind(sqltext.Tokenize(strings.Join(texts, ";\n")), parametersIn(arguments)))
	case hasAny(tool, "sql query db database"):
		if in, isSQL := readSQL(text); isSQL {
			return in, true
		}
	}
	if key != "commands" && value[0] == '[' {
		text = shellWords(texts)
	}
	return readShell(text+" "+shellWords(textsOf(rawjson.Field(arguments, "args"))), tool)
}

// textsOf returns a string, or the strings in a list.
func textsOf(value []byte) (texts []string) {
	if len(value) > 0 && value[0] == '[' {
		rawjson.Members(value, func(_ string, element []byte) { texts = append(texts, rawjson.Text(element)) })
	} else if text := rawjson.Text(value); text != "" {
		texts = []string{text}
	}
	return texts
}

func readAction(key, value string) (_ inside, understood bool) {
	action := strings.ToLower(value)
	if strings.HasSuffix(key, "method") || key == "verb" {
		switch action {
		case "get", "head", "options":
			return inside{writes: No, action: action, overHTTP: true}, true
		case "post", "put", "patch", "delete":
			return inside{writes: Yes, action: action, overHTTP: true}, true
		}
	}
	if len(value) > 64 {
		return inside{}, false
	}
	// A mode or a method is as often a way of doing the thing: "fast", "card".
	writes := writesByName(value, Maybe)
	if words := names.LetterWords(value); writes == Maybe && len(words) == 1 && names.Among(words[0], "status info query history log logs diff stats") {
		writes = No
	}
	return inside{writes: writes, action: value}, writes != Maybe || !names.Among(key, "mode method")
}

// storesItsArguments reports whether a tool's own name says that it writes,
// whatever this argument holds.
func storesItsArguments(tool []string, key string) bool {
	return slices.ContainsFunc(tool, func(word string) bool {
		if names.Among(word, runningVerbs) || word == "send" && hasAny(tool, "request command") || word == "make" {
			return false
		}
		// An action picks among the things that can be done to an order or a schedule.
		return alwaysWrites(word) || word == tool[0] && mayWrite(word) && !names.Among(key, "action operation op")
	})
}
