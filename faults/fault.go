package faults

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/toolfault/toolfault/internal/suggest"
)

// A Fault is a kind with its options. Make one with NewFault, which fills in
// the defaults. A kind reads only the options that Kinds lists for it.
type Fault struct {
	// Kind is the kind's own name, never an alias.
	Kind string

	// SDKRetry says whether a model's client may retry the error by itself.
	SDKRetry     string
	Message, As  string
	MinMS, MaxMS int
	StatusCode   int
	Ratio        float64
	MaxLength    int
	Paths        []string
	Body         string
	SizeBytes    int
	// Values is the set option: a JSON object from paths to values.
	Values json.RawMessage
	// RetryAfter is in seconds.
	RetryAfter float64
	// Call is another writer's call: a JSON object with a tool and its arguments.
	Call json.RawMessage

	minGiven, maxGiven bool
}

// NewFault returns the kind with this name or alias, with its defaults.
func NewFault(nameOrAlias string) (Fault, error) {
	var names []string
	for _, k := range Kinds() {
		i := slices.IndexFunc(k.Aliases, func(a Alias) bool { return a.Name == nameOrAlias })
		if i < 0 && k.Name != nameOrAlias {
			names = append(names, k.Name)
			for _, a := range k.Aliases {
				names = append(names, a.Name)
			}
			continue
		}
		f := Fault{Kind: k.Name}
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
	hint := suggest.Hint(nameOrAlias, names)
	if hint == "" {
		hint = "; 'toolfault faults' lists them"
	}
	return Fault{}, fmt.Errorf("unknown fault kind %q%s", nameOrAlias, hint)
}

// Set gives an option, by its name or an alias, a JSON value. After an error
// the fault is as it was.
func (f *Fault) Set(option string, value json.RawMessage) error {
	k, err := findKind(f.Kind)
	if err != nil {
		return err
	}
	var names []string
	for _, o := range k.Options {
		if o.Name != option && !slices.Contains(o.Aliases, option) {
			names = append(names, o.Name)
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
	if len(names) == 0 {
		return fmt.Errorf("%s takes no options, so remove %q", f.Kind, option)
	}
	return fmt.Errorf("%s has no option %q%s", f.Kind, option, suggest.Hint(option, names))
}

// Get returns an option's value as JSON, or nil if the kind has no such option.
func (f Fault) Get(option string) json.RawMessage {
	k, _ := findKind(f.Kind)
	for _, o := range k.Options {
		if o.Name == option {
			value, _ := json.Marshal(o.field(&f)) // it was stored from JSON
			return value
		}
	}
	return nil
}

// completeWait keeps one given end of a wait from clashing with the default of the other.
func (f *Fault) completeWait(option string) {
	switch option {
	case "min_ms":
		if f.minGiven = true; !f.maxGiven {
			f.MaxMS = f.MinMS
		}
	case "max_ms":
		if f.maxGiven = true; !f.minGiven {
			f.MinMS = 0
		}
	}
}

// Validate reports an unknown kind, or options that are out of bounds or at odds.
func (f Fault) Validate() error {
	k, err := findKind(f.Kind)
	if err != nil {
		return err
	}
	for _, o := range k.Options {
		if err := o.check(&f); err != nil {
			return fmt.Errorf("%s: %w", f.Kind, err)
		}
	}
	if f.Kind == "set_fields" && len(bytes.Trim(f.Values, "{} \t\r\n")) == 0 {
		return errors.New("set_fields needs the values to set, as in {kind: set_fields, set: {status: cancelled}}; options go in a scenario of toolfault.yaml")
	}
	if f.MinMS > f.MaxMS {
		return fmt.Errorf("%s: min_ms (%d) is above max_ms (%d)", f.Kind, f.MinMS, f.MaxMS)
	}
	return nil
}

func findKind(name string) (Kind, error) {
	for _, k := range Kinds() {
		if k.Name == name {
			return k, nil
		}
	}
	f, err := NewFault(name)
	if err == nil {
		err = fmt.Errorf("%q is an alias of %s; make the fault with NewFault", name, f.Kind)
	}
	return Kind{}, err
}
