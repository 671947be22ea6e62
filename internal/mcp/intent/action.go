package intent

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// An Action is what one call sets out to do.
type Action struct {
	Tool   string
	Writes Answer
	// Key is the raw idempotency key, or "".
	Key string
	// Changes are the writes that it asks for. SQL or a shell command may hold several.
	Changes []Change

	// identity is set where the config says which arguments tell writes apart.
	identity []string
	context  Context
}

// A Change is one operation on one target.
type Change struct {
	// Operation is the tool with its action, or the likes of "insert orders" and "git commit".
	Operation string
	Verb      Verb
	// Unsure is set if it may not write at all, as with a script of unknown content.
	Unsure bool
	// Harmless says whether doing it twice leaves the same state as doing it once.
	Harmless Answer
	Fields   []Field
}

// A Field is one value of a change. The elements of a list share a name.
type Field struct{ Name, Text string }

// Context is what was known when a call was made. The zero value knows nothing.
type Context struct {
	// Given reports whether the user or a tool had given the agent a word, in the
	// form that Terms yields. What wasn't given, the agent made up.
	Given func(term string) bool
	// Alike reports whether a result had shown two values as the id and the name of one thing. It may be nil.
	Alike func(a, b string) bool
	// HasPrompt says that Given covers the user's words.
	HasPrompt bool
	Time      time.Time
}

func (c Context) given(term string) bool { return c.Given != nil && c.Given(term) }

// givenValue reports whether every term of a value was given.
func (c Context) givenValue(text string) bool {
	terms := slices.Collect(Terms(text))
	return len(terms) > 0 && !slices.ContainsFunc(terms, func(term string) bool { return !c.given(term) })
}

// maxFields bounds the cost of comparing two bulk writes.
const maxFields = 2000

func (c *Change) add(name, text string) {
	if text = strings.TrimSpace(text); text != "" && len(c.Fields) < maxFields {
		c.Fields = append(c.Fields, Field{name, text})
	}
}

// addJSON adds each value in raw under its path, apart from the one that starts at skip.
func (c *Change) addJSON(path string, raw []byte, skip *byte) {
	switch {
	case len(raw) == 0 || &raw[0] == skip || raw[0] == 'n':
	case raw[0] == '{' || raw[0] == '[':
		rawjson.Members(raw, func(key string, member []byte) {
			switch {
			case key != "":
				c.addJSON(strings.TrimPrefix(path+"."+key, "."), member, skip)
			case member[0] == '[':
				c.addRow(path, member, skip)
			default:
				c.addJSON(path, member, skip)
			}
		})
	case raw[0] != '"':
		c.add(path, string(raw))
	default:
		if inner := []byte(strings.TrimSpace(rawjson.Text(raw))); len(inner) > 0 && inner[0] == '{' && rawjson.Valid(inner) {
			c.addJSON(path, inner, nil)
		} else {
			c.add(path, string(inner))
		}
	}
}

// addRow adds a list within a list, in which a value's place is its name.
func (c *Change) addRow(path string, row []byte, skip *byte) {
	column := 0
	rawjson.Members(row, func(_ string, cell []byte) {
		column++
		c.addJSON(path+" "+strconv.Itoa(column), cell, skip)
	})
}

// verbOnButton returns what a click does, going by a label such as "Place order".
func (c *Change) verbOnButton() Verb {
	for _, f := range c.Fields {
		label := names.LetterWords(f.Text)
		if verb, _ := verbOf(label[:min(len(label), 1)]); verb != Other {
			return verb
		}
	}
	return Other
}

// isDryRun reports whether a switch asks only to be told what would happen.
func (c *Change) isDryRun() bool {
	return slices.ContainsFunc(c.Fields, func(f Field) bool {
		return f.Text == "true" && names.Among(names.Fold(f.Name), "dryrun validateonly checkonly previewonly whatif simulate")
	})
}

func (c *Change) setHTTPMethod(method string) {
	switch method {
	case "put":
		c.Verb, c.Harmless = Set, Yes
	case "delete":
		c.Verb, c.Harmless = Remove, Yes
	case "patch":
		c.Verb, c.Harmless = Set, Maybe
	default:
		c.Verb = Create
		// Many APIs take their searches by POST.
		c.Unsure = slices.ContainsFunc(c.Fields, func(f Field) bool {
			return hasAny(names.LetterWords(f.Name), "url path endpoint") && hasAny(names.LetterWords(f.Text), "search query graphql")
		})
	}
}

// Describe reads a call. The tool is as ForCall or Recorded returned it.
func Describe(tool call.Tool, arguments []byte, context Context) Action {
	a := Action{Tool: tool.Name, context: context}
	if !tool.Write {
		return a
	}
	if !rawjson.Valid(arguments) {
		arguments = rawjson.Quote(string(arguments))
	}
	var keyStart *byte
	if key := findKey(tool, arguments); key != nil {
		a.Key, keyStart = string(key), &key[0]
	}
	a.Changes = changesOf(tool.Name, arguments, keyStart)
	a.applyRules(tool, arguments)
	a.Writes = Maybe
	if slices.ContainsFunc(a.Changes, func(c Change) bool { return !c.Unsure }) {
		a.Writes = Yes
	}
	return a
}

func changesOf(tool string, arguments []byte, keyStart *byte) []Change {
	in, isGeneral := lookInside(tool, arguments)
	c := Change{Operation: tool}
	c.addJSON("", arguments, keyStart)
	if isGeneral && (in.action != "" || len(in.changes) > 0) {
		c.Fields = slices.DeleteFunc(c.Fields, func(f Field) bool { return f.Name == in.argument || f.Name == "args" && len(in.changes) > 0 })
	}
	if len(in.changes) > 0 {
		// The other arguments say where the code runs, or hold its parameters.
		for i := range in.changes {
			in.changes[i].Fields = append(in.changes[i].Fields, slices.DeleteFunc(slices.Clone(c.Fields), func(f Field) bool {
				return f.isWording() && !strings.Contains(f.Name, "param") || strings.HasPrefix(f.Name, "variables.")
			})...)
		}
		return in.changes
	}
	words := names.LetterWords(tool)
	c.Unsure = writesByName(tool, Yes) != Yes
	if isGeneral && in.action != "" {
		c.Operation += " " + in.action
		c.Unsure = c.Unsure && in.writes != Yes
		if _, has := verbOf(names.LetterWords(in.action)); has {
			words = append(names.LetterWords(in.action), words...)
		}
	} else if isGeneral {
		c.Unsure = in.writes != Yes && !slices.ContainsFunc(words, alwaysWrites)
	}
	c.Verb, _ = verbOf(words[:min(len(words), 1)])
	if c.Verb == Other {
		c.Verb, _ = verbOf(words)
	}
	if hasAny(words, "click press tap") {
		c.Verb = c.verbOnButton()
	}
	if recordsSomething(words) {
		c.Verb, c.Unsure = Create, false
	}
	switch {
	case c.isDryRun():
		c.Operation, c.Verb, c.Unsure, c.Harmless = c.Operation+" dry run", Other, true, Yes
	case in.overHTTP:
		c.setHTTPMethod(in.action)
	default:
		c.Harmless = c.harmlessByName(words, keyStart != nil)
	}
	return []Change{c}
}

func (a *Action) applyRules(tool call.Tool, arguments []byte) {
	rules := rulesOf(tool)
	_, configured := configuredWrite(tool, arguments)
	for i := range a.Changes {
		c := &a.Changes[i]
		c.Unsure = c.Unsure && !configured
		if rules.Idempotent != nil {
			c.Harmless = yesIf(*rules.Idempotent)
		} else if tool.Idempotent {
			c.Harmless = Yes
		}
	}
	found := false
	for _, path := range rules.Identity {
		var at Change
		at.addJSON("", []byte(rawjson.Get(arguments, path).Raw), nil)
		values := make([]string, len(at.Fields))
		for i, f := range at.Fields {
			values[i] = f.Name + "=" + normalValue(f.Text)
		}
		slices.Sort(values)
		a.identity, found = append(a.identity, strings.Join(values, "\n")), found || len(values) > 0
	}
	// A mistyped path must not make all of a tool's writes one.
	if !found {
		a.identity = nil
	}
}

func (f Field) lastName() []string { return names.Words(f.Name[strings.LastIndexByte(f.Name, '.')+1:]) }

// isTarget reports whether a field's name says which thing is written, or for whom.
func (f Field) isTarget() bool {
	return hasAny(f.lastName(), "id ids uuid key ref number index sku symbol ticker code slug where to recipient recipients email emails phone channel "+
		"user username customer account path paths file filename filepath url uri source destination branch range entity name names operands filter")
}

// isTitle reports whether a field names the thing that is made.
func (f Field) isTitle() bool { return hasAny(f.lastName(), "title subject summary name headline") }

// isWording reports whether a field is text that an agent puts in its own words.
func (f Field) isWording() bool {
	name := f.lastName()
	switch {
	case hasAny(name, "title subject summary headline body text message msg content contents description comment note notes reason memo caption"):
		return !hasAny(name, "id ids type ts") && !isNumber(f.Text)
	case f.isTarget() && !f.isTitle() && f.Name != "operands":
		return false
	}
	return len(formsOf(f.Text)) == 1 && strings.Contains(normalValue(f.Text), " ") || isUnspaced(f.Text)
}

// isOption reports whether a field only says how a write is to be done.
func (f Field) isOption() bool {
	return hasAny(f.lastName(), "timeout format priority color colour timezone tz encoding headers retries retry attempt verbose locale icon emoji") ||
		strings.HasPrefix(f.Name, "headers.")
}
