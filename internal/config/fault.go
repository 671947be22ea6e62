package config

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/toolfault/toolfault/faults"
	"github.com/toolfault/toolfault/internal/rawjson"
)

func readFaults(n node) []faults.Fault {
	if n.accepts(oneOrMany(&schema{Ref: "#/definitions/fault"})) {
		return nil
	}
	var list []faults.Fault
	for _, item := range n.list() {
		list = append(list, readFault(item))
	}
	return list
}

// readFault takes kinds and their options from the faults package's table.
func readFault(n node) faults.Fault {
	clean := n.trackProblems()
	kind, options := n, []entry(nil)
	if n.shape != scalar {
		options = n.mapping()
		i := slices.IndexFunc(options, func(e entry) bool { return normalizeName(e.key.value) == "kind" })
		if i < 0 {
			if clean() {
				n.fail("a fault needs a kind, as in {kind: NAME}; 'toolfault faults' lists them")
			}
			return faults.Fault{}
		}
		kind = options[i].value
		options = slices.Delete(options, i, i+1)
	}
	name := kind.word()
	if name == "" {
		return faults.Fault{}
	}
	f, err := faults.NewFault(canonicalOrSame(name, kindNames(faults.Kinds())))
	if err != nil {
		kind.check(err)
		return f
	}
	setOptions(&f, options)
	if clean() {
		n.check(f.Validate())
	}
	return f
}

func kindNames(kinds []faults.Kind) []string {
	var names []string
	for _, k := range kinds {
		names = append(names, k.Name)
		for _, alias := range k.Aliases {
			names = append(names, alias.Name)
		}
	}
	return names
}

// canonicalOrSame returns the proper spelling of a name. It returns an unknown name unchanged, so that
// the faults package reports it.
func canonicalOrSame(typed string, valid []string) string {
	if name, known := canonical(typed, valid); known {
		return name
	}
	return typed
}

func setOptions(f *faults.Fault, entries []entry) {
	kind, lines := f.Kind(), map[string]int{}
	for _, e := range entries {
		i := slices.IndexFunc(kind.Options, func(o faults.Option) bool {
			_, known := canonical(e.key.value, append([]string{o.Name}, o.Aliases...))
			return known
		})
		if i < 0 {
			e.key.report.ignorable(func() { e.key.check(f.Set(e.key.value, e.value.json())) })
			continue
		}
		option := kind.Options[i]
		if first, repeated := lines[option.Name]; repeated {
			if !e.key.merged {
				e.key.fail("duplicate option %q (first on line %d)", option.Name, first)
			}
			continue
		}
		lines[option.Name] = e.key.line
		if e.value.shape == absent || e.value.shape == rejected {
			continue
		}
		clean := e.value.trackProblems()
		value := optionValue(option, e.value)
		if clean() {
			e.value.check(f.Set(option.Name, value))
		}
	}
}

// optionValue reads n as the type that the option wants, however it was quoted.
func optionValue(o faults.Option, n node) json.RawMessage {
	switch {
	case o.Type == faults.Integer:
		if i := n.integer(); i != nil {
			return strconv.AppendInt(nil, *i, 10)
		}
		return nil
	case isFraction(o):
		return strconv.AppendFloat(nil, n.fraction(), 'f', -1, 64)
	case o.Type == faults.Number:
		n.value, n.bare = trim(n.value), true
	case o.Type == faults.String && o.Choices != nil:
		return rawjson.Quote(n.choice("value of "+o.Name, o.Choices))
	case o.Type == faults.String:
		return rawjson.Quote(n.verbatim())
	case o.Type == faults.Strings:
		words, _ := json.Marshal(append([]string{}, n.words()...)) // strings always encode
		return words
	}
	return n.json()
}

func isFraction(o faults.Option) bool { return o.Type == faults.Number && o.Max != nil && *o.Max == 1 }
