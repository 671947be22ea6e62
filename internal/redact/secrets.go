package redact

import (
	"cmp"
	encoding "encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// A Secret is a value that toolfault was handed, and the flag, variable or header that held it.
type Secret struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Secrets collects what must reach no stored file. Whatever takes in a command, an
// environment, a header or a URL adds it here, and whatever stores text redacts the Values.
type Secrets []Secret

// Add takes in a value that is known to be a secret.
func (s *Secrets) Add(name, value string) {
	secret := Secret{name, strings.TrimSpace(value)}
	if secret.Value != "" && !isDummyValue(secret.Value) && !slices.Contains(*s, secret) {
		*s = append(*s, secret)
	}
}

// Merge takes in another collection.
func (s *Secrets) Merge(other Secrets) {
	for _, secret := range other {
		s.Add(secret.Name, secret.Value)
	}
}

// Values returns the secrets for New.
func (s Secrets) Values() (values []string) {
	for _, secret := range s {
		values = append(values, secret.Value)
	}
	return values
}

// AddEnv takes in entries of the form NAME=VALUE.
func (s *Secrets) AddEnv(entries []string) {
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		s.addNamed(name, value)
	}
}

// AddCommand takes in a program and its arguments.
func (s *Secrets) AddCommand(words []string) {
	for i, word := range words {
		name, value := "", word
		if before, after, assigns := strings.Cut(word, "="); assigns && isName(before) {
			name, value = before, after
		} else if i > 0 && isFlag(words[i-1]) && !strings.HasPrefix(word, "--") {
			name = words[i-1]
		}
		if header, content, found := strings.Cut(value, ":"); found && names.Among(name, "-H --header --headers") {
			s.AddHeader(http.Header{header: {content}})
		} else if !isFlag(value) || kindsIn(value)&digit != 0 {
			s.addNamed(name, value)
		}
	}
	// Some flags hold a secret only for one program, as curl's -u does.
	for _, f := range find(strings.Join(words, " ")) {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, f.secret) }) && !s.covers(f.secret) {
			s.Add("argument", f.secret)
		}
	}
}

func isName(text string) bool { return span(strings.ReplaceAll(text, ".", "_"), 0, word) == len(text) }

func isFlag(word string) bool {
	return strings.HasPrefix(word, "-") && isName(word)
}

func (s Secrets) covers(part string) bool {
	return slices.ContainsFunc(s, func(secret Secret) bool { return strings.Contains(secret.Value, part) })
}

// AddHeader takes in every value, unless it is plainly a setting.
func (s *Secrets) AddHeader(header http.Header) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			value = strings.TrimSpace(value)
			credential := value[schemeLength(value):]
			s.AddVariable(name, credential)
			if pair, err := encoding.StdEncoding.DecodeString(credential); err == nil && strings.HasPrefix(strings.ToLower(value), "basic ") {
				_, password, _ := strings.Cut(string(pair), ":")
				s.Add(name, password)
			}
			if cookies, err := http.ParseCookie(value); err == nil && names.SecrecyOf(name) == names.Cookie {
				for _, cookie := range cookies {
					s.AddVariable(cookie.Name, cookie.Value)
				}
			}
		}
	}
}

// AddVariable takes in a value that the user kept out of the config. It is a secret unless
// it is plainly a setting, since hiding a folder or a region would spoil the ledger.
func (s *Secrets) AddVariable(name, value string) {
	const longestCount = 9
	s.addNamed(name, value)
	isCount := len(value) <= longestCount && kindsIn(value)&letter == 0
	if strings.Contains(value, "://") {
		s.AddURL(name, value)
	} else if len(value) >= minLiteralLength && !isCount && !names.IsSetting(name) && !isPath(value) && !isCommonWord(value) {
		s.Add(name, value)
	}
}

// AddURL takes in the parts of an address that may grant access.
func (s *Secrets) AddURL(name, address string) {
	s.AddText(name, address)
	u, err := url.Parse(address)
	if err != nil {
		return
	}
	if password, given := u.User.Password(); given {
		s.Add(name, password)
		s.Add(name, encoding.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	query := u.Query()
	for _, key := range slices.Sorted(maps.Keys(query)) {
		s.addNamed(key, query.Get(key))
	}
	// Some services put the key in the path, or in the user's place.
	for _, part := range append(strings.Split(u.Path, "/"), u.User.Username()) {
		if isGenerated(part) {
			s.Add(name, part)
		}
	}
}

// addNamed takes in a value if its name sounds secret, and whatever the rules find inside it.
func (s *Secrets) addNamed(name, value string) {
	value = strings.TrimSpace(value)
	secrecy := names.SecrecyOfSetting(name)
	isWordOrNumber := isPlainWords(value) || kindsIn(value)&letter == 0
	if (secrecy == names.Secret || secrecy == names.MaybeSecret && !isWordOrNumber) && !isPath(value) {
		s.Add(name, value[schemeLength(value):])
	}
	s.AddText(name, value)
}

// AddText takes in what the built-in rules find in a text.
func (s *Secrets) AddText(name, text string) {
	for _, f := range find(text) {
		s.Add(cmp.Or(name, "argument"), f.secret)
		if decoded, err := url.PathUnescape(f.secret); err == nil && f.rule == ruleURLPassword {
			s.Add(cmp.Or(name, "argument"), decoded)
		}
	}
}

// find returns what the built-in rules find in a text.
func find(text string) []finding {
	s := scanner{Redactor: BuiltIn()}
	s.text(text, "")
	return s.found
}

// isPath tells a file's name from a key, which may also begin with a slash.
func isPath(value string) bool {
	for _, prefix := range []string{"./", "../", "~/", "{trial_dir}", "{mcp_config}", "{mcp_url}", "{prompt}"} {
		if strings.HasPrefix(value, prefix) {
			return true
		}
	}
	for path := value; filepath.IsAbs(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Lstat(path); err == nil {
			return true
		}
	}
	return false
}

// Hide redacts one word of a command, or one value of a config; before is the word or key that
// precedes it. A secret that is too short or common to hide everywhere is hidden where it was given.
func (s Secrets) Hide(before, text string) string {
	var found []finding
	for _, secret := range s {
		literal, isDistinct := newLiteral(secret.Value)
		for start := range occurrences(text, secret.Value) {
			end := start + len(secret.Value)
			lead := strings.TrimRight(before+" "+text[:start], ` =:"'`)
			isNamed := len(lead) >= len(secret.Name) && strings.EqualFold(lead[len(lead)-len(secret.Name):], secret.Name)
			isInPair := at(text, start-1) == ':' && (at(text, end) == '@' || end == len(text) && isFlag(before))
			if isDistinct && literal.standsAt(text, start) || (isNamed || isInPair) && standsAlone(text, start, end) {
				found = append(found, finding{start: start, end: end, rule: ruleSecret, secret: secret.Value})
			}
		}
	}
	found = slices.DeleteFunc(found, func(f finding) bool { return inPlaceholder(text, f.start) })
	return string(replace(text, found))
}

// Command returns a command as it may be stored.
func (r *Redactor) Command(words []string) (stored []string) {
	var own Secrets
	own.AddCommand(words)
	before := ""
	for _, word := range words {
		stored, before = append(stored, r.Text(own.Hide(before, word))), word
	}
	return stored
}

// ReplacePlaceholders replaces each placeholder in text. The name is that of its secret, or "" if s lacks it.
func (s Secrets) ReplacePlaceholders(text string, with func(name, digest string) string) string {
	var out strings.Builder
	for {
		start, end := nextPlaceholder(text, 0)
		if start == len(text) {
			return out.String() + text
		}
		name, sum := "", digestIn(text[start:end])
		if i := slices.IndexFunc(s, func(secret Secret) bool { return digest(secret.Value) == sum }); i >= 0 {
			name = s[i].Name
		}
		out.WriteString(text[:start] + with(name, sum))
		text = text[end:]
	}
}
