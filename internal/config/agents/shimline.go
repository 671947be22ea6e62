package agents

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

const (
	urlVariable  = "TOOLFAULT_URL"
	headerPrefix = "TOOLFAULT_HEADER_"
)

// An option is a flag of wrap, with its value.
type option struct {
	name, value string
	words       []string
}

// A shimLine is the start of a command line that runs toolfault wrap.
type shimLine struct {
	options []option
	// length counts the words from the program up to and including "--".
	length   int
	original []string
}

// parseShim recognises wrap by its program's name or, since the binary may go
// by any name, by the flags that register writes.
func parseShim(words []string) (line shimLine, ok bool) {
	if len(words) < 2 || words[1] != "wrap" {
		return line, false
	}
	i := 2
	for i < len(words) && strings.HasPrefix(words[i], "--") {
		if words[i] == "--" {
			i++
			break
		}
		name, value, joined := strings.Cut(words[i], "=")
		size := 1
		if !joined && name != "--share-run" && i+1 < len(words) && words[i+1] != "--" {
			value, size = words[i+1], 2
		}
		line.options = append(line.options, option{name, value, words[i : i+size]})
		i += size
	}
	line.length, line.original = i, words[i:]
	program := strings.ToLower(words[0][strings.LastIndexAny(words[0], `/\`)+1:])
	return line, strings.Contains(program, "toolfault") || len(line.all("--share-run")) > 0 && line.value("--name") != ""
}

func (l shimLine) all(name string) (values []string) {
	for _, o := range l.options {
		if o.name == name {
			values = append(values, o.value)
		}
	}
	return values
}

func (l shimLine) value(name string) string {
	if all := l.all(name); len(all) > 0 {
		return all[len(all)-1]
	}
	return ""
}

// isManaged reports whether register sets this flag itself.
func (o option) isManaged() bool {
	return slices.Contains([]string{"--share-run", "--name", "--config", "--preset", "--fault", "--guard", "--seed", "--label", "--run-dir"}, o.name)
}

// userFlags returns the flags that register does not manage.
func (l shimLine) userFlags() (words []string) {
	for _, o := range l.options {
		if !o.isManaged() {
			words = append(words, o.words...)
		}
	}
	return words
}

// with returns the words that precede the original command, rewritten for another shim.
func (l shimLine) with(s Shim, name string) []string {
	words := slices.Concat([]string{s.Program}, s.args(name), l.userFlags())
	if len(l.original) > 0 {
		words = append(words, "--")
	}
	return words
}

// An undoNote is the value of --undo: what unregister needs to restore an entry and cannot read from
// its wrapped form. It holds no secret, and nothing that a client expands.
type undoNote map[string]string

func parseUndoNote(text string) undoNote {
	n := undoNote{}
	for part := range strings.SplitSeq(text, ",") {
		if key, encoded, found := strings.Cut(part, ":"); found {
			value, _ := base64.RawURLEncoding.DecodeString(encoded)
			n[key] = string(value)
		} else if part != "" {
			key, value, _ := strings.Cut(part, "=")
			n[key] = value
		}
	}
	return n
}

// undoVersion is the format of an undoNote. A note names it under "v", unless it is 1.
const undoVersion = 1

func (n undoNote) checkVersion() error {
	if v, _ := strconv.Atoi(n["v"]); v > undoVersion {
		return fmt.Errorf("its --undo has format %d, but this toolfault reads only %d; upgrade toolfault", v, undoVersion)
	}
	return nil
}

func (n undoNote) has(key string) bool { _, found := n[key]; return found }

func (n undoNote) flag() []string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(n)) {
		switch value := n[key]; {
		case value == "":
			parts = append(parts, key)
		case !strings.ContainsFunc(value, func(r rune) bool { return !names.IsLetter(r) && r != '_' && r != '-' }):
			parts = append(parts, key+"="+value)
		default:
			parts = append(parts, key+":"+base64.RawURLEncoding.EncodeToString([]byte(value)))
		}
	}
	if parts == nil {
		return nil
	}
	return []string{"--undo", strings.Join(parts, ",")}
}

// headerVariable names a variable for a header's value, other than those taken.
func headerVariable(name string, taken []string) string {
	base := headerPrefix + strings.Map(func(r rune) rune {
		if names.IsAlphanumeric(r) {
			return r
		}
		return '_'
	}, strings.ToUpper(name))
	variable := base
	for n := 2; slices.Contains(taken, variable); n++ {
		variable = base + "_" + strconv.Itoa(n)
	}
	return variable
}
