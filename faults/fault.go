package faults

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/toolfault/toolfault/internal/names"
)

// A Fault is a kind with values for its options. Make one with NewFault; the zero
// Fault is not valid. A copy can be changed without changing the original.
type Fault struct {
	// kind is the kind's own name, never an alias.
	kind string

	// The options of all kinds. Each kind reads only those that its row lists.
	message, as, sdkRetry string
	minMS, maxMS          int
	minGiven, maxGiven    bool
	limitMS               int // max_ms, where it bounds how long the fault lasts
	statusCode            int
	ratio                 float64
	maxLength             int
	paths                 []string
	body                  string
	argument, renameTo    string
	sizeBytes             int
	retryAfter            float64         // in seconds
	values                json.RawMessage // the set option: an object from paths to values
	otherCall             json.RawMessage // the call option: an object with a tool and its arguments
}

// NewFault returns the kind with this name or alias, with its defaults.
func NewFault(nameOrAlias string) (Fault, error) {
	var candidates []string
	for _, k := range Kinds() {
		i := slices.IndexFunc(k.Aliases, func(a Alias) bool { return a.Name == nameOrAlias })
		if i < 0 && k.Name != nameOrAlias {
			candidates = append(candidates, k.Name)
			for _, a := range k.Aliases {
				candidates = append(candidates, a.Name)
			}
			continue
		}
		f := Fault{kind: k.Name}
		for _, o := range k.Options {
			value := o.Default
			if i >= 0 && k.Aliases[i].Implies[o.Name] != nil {
				value = k.Aliases[i].Implies[o.Name]
			}
			if value == nil {
				continue
			}
			if err := o.store(&f, value); err != nil {
				return Fault{}, err
			}
		}
		return f, nil
	}
	if nameOrAlias == "" {
		return Fault{}, errors.New("a fault needs a kind; 'toolfault faults' lists them")
	}
	hint := names.DidYouMean(nameOrAlias, candidates)
	if hint == "" {
		hint = "; 'toolfault faults' lists them"
	}
	return Fault{}, fmt.Errorf("unknown fault kind %q%s", nameOrAlias, hint)
}

// Kind returns the fault's row of Kinds, or the zero Kind for the zero Fault.
func (f Fault) Kind() Kind {
	k, _ := findKind(f.kind)
	return k
}

// Set gives an option, by its name or an alias, a JSON value. After an error
// the fault is as it was.
func (f *Fault) Set(option string, value json.RawMessage) error {
	k, err := findKind(f.kind)
	if err != nil {
		return err
	}
	var candidates []string
	for _, o := range k.Options {
		if o.Name != option && !slices.Contains(o.Aliases, option) {
			candidates = append(candidates, o.Name)
			continue
		}
		changed := *f
		o.Name, option = option, o.Name // errors use the name that the user wrote
		if err := o.store(&changed, value); err != nil {
			return err
		}
		changed.completeWait(option)
		*f = changed
		return nil
	}
	if len(candidates) == 0 {
		return fmt.Errorf("%s takes no options, so remove %q", f.kind, option)
	}
	return fmt.Errorf("%s has no option %q%s", f.kind, option, names.DidYouMean(option, candidates))
}

// Get returns the JSON value of the option with this name, or nil if the kind has none.
func (f Fault) Get(option string) json.RawMessage {
	for _, o := range f.Kind().Options {
		if o.Name == option {
			value, _ := json.Marshal(o.field(&f)) // it was stored from JSON
			return value
		}
	}
	return nil
}

// completeWait adjusts the other bound when only one of min_ms and max_ms is given, so that its
// default does not conflict.
func (f *Fault) completeWait(option string) {
	switch option {
	case "min_ms":
		f.minGiven = true
		if !f.maxGiven {
			f.maxMS = f.minMS
		}
	case "max_ms":
		f.maxGiven = true
		if !f.minGiven {
			f.minMS = 0
		}
	}
}

// Validate reports options that are missing or conflict with each other, which Set cannot detect
// because it sees one at a time.
func (f Fault) Validate() error {
	k, err := findKind(f.kind)
	if err != nil {
		return err
	}
	for _, o := range k.Options {
		if err := o.check(&f); err != nil {
			return fmt.Errorf("%s: %w", f.kind, err)
		}
	}
	if f.kind == "set_fields" && len(bytes.Trim(f.values, "{} \t\r\n")) == 0 {
		return errors.New("set_fields needs the values to set, as in {kind: set_fields, set: {status: cancelled}}; options go in a scenario of toolfault.yaml")
	}
	if f.minMS > f.maxMS {
		return fmt.Errorf("%s: min_ms (%d) is above max_ms (%d)", f.kind, f.minMS, f.maxMS)
	}
	return nil
}

func findKind(name string) (Kind, error) {
	for _, k := range Kinds() {
		if k.Name == name {
			return k, nil
		}
	}
	return Kind{}, errors.New("the fault has no kind; make it with NewFault")
}
