package redact

import (
	"strings"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// Changes returns a function that redacts the old and new JSON of a value that
// was changed in one of the sources. Such a value has lost its context, so it is
// judged by its gjson path, and by whether it was part of a secret there.
func (r *Redactor) Changes(sources ...[]byte) func(path string, from, to []byte) (_, _ []byte) {
	const longestSearch = 16 << 10
	s := r.scanner()
	defer r.release(s)
	for _, source := range sources {
		s.expect(rawjson.View(source))
		s.text(rawjson.View(source), "")
	}
	rules, all := map[string]string{}, []byte(nil)
	for _, f := range s.found {
		if rules[f.secret] == "" && len(all) < longestSearch {
			all = append(append(all, f.secret...), 0)
		}
		rules[f.secret] = f.rule
	}
	return func(path string, from, to []byte) (_, _ []byte) {
		old := scalarText(from)
		rule := rules[old]
		if rule == "" && len(old) >= minLiteralLength && strings.Contains(rawjson.View(all), old) {
			rule = ruleSecret
		}
		if rule != "" {
			return r.hide(from, rule), r.hide(to, rule)
		}
		key := lastName(path)
		return r.jsonUnderKey(key, from), r.jsonUnderKey(key, to)
	}
}

// hide replaces a string or a number outright.
func (r *Redactor) hide(value []byte, rule string) []byte {
	secret := scalarText(value)
	if secret == "" {
		return r.JSON(value)
	}
	return replace(rawjson.View(value), []finding{{0, len(value), rule, secret, `"`}})
}

func scalarText(value []byte) string {
	if len(value) > 0 && (value[0] == '-' || is(value[0], digit)) {
		return string(value)
	}
	return rawjson.Text(value)
}

// lastName returns a path without the indexes and modifiers at its end. Keys are
// judged by how they end, so the rest may stay.
func lastName(path string) string {
	for {
		cut := strings.LastIndexAny(path, ".|")
		last := path[cut+1:]
		if cut < 0 || strings.Trim(last, "0123456789#") != "" && last[0] != '@' && last != "value" {
			return path
		}
		path = path[:cut]
	}
}
