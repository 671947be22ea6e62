package starter

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/redact"
)

// secrets turns values into what the file may hold, since it will be committed.
type secrets struct {
	redactor *redact.Redactor
	// restorer puts references back where variables were expanded, and remover leaves only the rest.
	restorer, remover *strings.Replacer
	expanded          map[string]string
	withheld          map[string]string // by the variable that stands for the value
	fresh             []string
}

func newSecrets(expanded map[string]string) *secrets {
	// A value this short turns up by chance, and hides nothing.
	const shortest = 4
	restored, removed := []string{}, []string{}
	longestFirst := func(a, b string) int { return cmp.Or(len(expanded[b])-len(expanded[a]), strings.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(expanded), longestFirst) {
		if value := expanded[name]; len(value) >= shortest {
			restored, removed = append(restored, value, "${"+name+"}"), append(removed, value, "")
		}
	}
	return &secrets{
		redactor: redact.BuiltIn(), restorer: strings.NewReplacer(append(restored, "${", "$${")...), remover: strings.NewReplacer(removed...),
		expanded: expanded, withheld: map[string]string{},
	}
}

func escape(text string) string { return strings.ReplaceAll(text, "${", "$${") }

func (s *secrets) restore(value string) string { return s.restorer.Replace(value) }

// takeFresh returns the variables brought in since it was last called.
func (s *secrets) takeFresh() (names []string) {
	names, s.fresh = s.fresh, nil
	return names
}

// withhold returns a reference to a variable that stands for no other value.
func (s *secrets) withhold(server, name, value string) string {
	taken := func(name string) bool {
		withheld, isWithheld := s.withheld[name]
		expanded, isExpanded := s.expanded[name]
		return isWithheld && withheld != value || isExpanded && expanded != value
	}
	variable := variableName(name)
	for n := 1; taken(variable); n++ {
		if variable = variableName(server + "_" + name); n > 1 {
			variable = fmt.Sprintf("%s_%d", variable, n)
		}
	}
	s.withheld[variable], s.fresh = value, append(s.fresh, variable)
	return "${" + variable + "}"
}

func variableName(text string) string {
	name := strings.ToUpper(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !names.IsAlphanumeric(r) }), "_"))
	if name == "" || !names.IsLetter(name[0]) {
		return "MCP_" + name
	}
	return name
}

// setting withholds the value of a variable or header unless it is plainly harmless.
func (s *secrets) setting(server, variable, key, value string) string {
	if s.remover.Replace(value) == "" || s.harmless(key, value) {
		return s.restore(value)
	}
	return s.withhold(server, variable, value)
}

func (s *secrets) header(server, name, value string) string {
	if scheme, token, found := strings.Cut(value, " "); found && names.Among(strings.ToLower(scheme), "bearer basic token") {
		return scheme + " " + s.setting(server, server+"_TOKEN", "token", token)
	}
	return s.setting(server, server+"_"+name, name, value)
}

func (s *secrets) address(server, name, value string) string {
	if s.looksSecret(value) {
		return s.withhold(server, server+"_"+name, value)
	}
	return s.restore(value)
}

// command withholds only what looks secret, since most arguments are not.
func (s *secrets) command(server string, command []string) []string {
	written := make([]string, len(command))
	for i, word := range command {
		name, value := "", word
		if cut := strings.IndexAny(word, "=:"); cut > 0 && !strings.HasPrefix(word[cut:], "://") && !strings.ContainsAny(word[:cut], `/\ "{`) {
			name, value = word[:cut], strings.TrimLeft(word[cut+1:], " ")
		}
		prefix := word[:len(word)-len(value)]
		if i > 0 && strings.HasPrefix(command[i-1], "-") && !strings.Contains(command[i-1], "=") && !strings.HasPrefix(word, "-") && soundsSecret(command[i-1]) {
			name, value, prefix = command[i-1], word, ""
		}
		rest := strings.TrimPrefix(s.remover.Replace(value), "Bearer ")
		if rest != "" && (soundsSecret(name) || s.looksSecret(value) || s.looksSecret(word)) {
			written[i] = escape(prefix) + s.withhold(server, server+"_"+cmp.Or(name, "ARGUMENT"), value)
		} else {
			written[i] = s.restore(word)
		}
	}
	return written
}

func (s *secrets) harmless(key, value string) bool {
	if soundsSecret(key) || s.looksSecret(value) {
		return false
	}
	parts := names.ASCIIWords(key)
	isPath := strings.HasPrefix(strings.TrimLeft(value, ".~"), "/") || len(value) > 2 && value[1:3] == `:\`
	return isPath || strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://") ||
		len(value) <= 3 || names.Among(strings.ToLower(value), "true false debug info error production development") ||
		containsAny(parts[max(0, len(parts)-1):],
			"level mode env region host port dir path file root lang tz version timeout format encoding transport accept type agent language pythonpath")
}

func soundsSecret(key string) bool { return names.SoundsSecret(key) && !names.IsSecretLocation(key) }

// looksSecret also counts an address that could carry a credential.
func (s *secrets) looksSecret(value string) bool {
	rest := s.remover.Replace(value)
	if s.redactor.Text(rest) != rest {
		return true
	}
	if !strings.Contains(rest, "://") {
		return false
	}
	address, err := url.Parse(rest)
	if err != nil {
		return true
	}
	opaque := func(segment string) bool { return len(segment) >= 16 && strings.ContainsAny(segment, "0123456789") }
	_, hasPassword := address.User.Password()
	return address.User != nil && (!hasPassword || !strings.Contains(rest, ":@")) || slices.ContainsFunc(strings.Split(address.Path, "/"), opaque) ||
		slices.ContainsFunc(strings.Split(address.RawQuery, "&"), func(pair string) bool { return pair != "" && !strings.HasSuffix(pair, "=") })
}
