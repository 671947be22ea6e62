package faults

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/toolfault/toolfault/internal/mcp/payload"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// ValueType is the type of an option's value.
type ValueType string

// The types of options. Where a Strings option is set, one string stands for a list of one.
const (
	Integer ValueType = "integer"
	Number  ValueType = "number"
	String  ValueType = "string"
	Strings ValueType = "strings"
	Object  ValueType = "object"
)

// An Option describes one setting of a kind, which Fault.Set takes by its name or an alias.
type Option struct {
	Name    string    `json:"name"`
	Aliases []string  `json:"aliases,omitempty"`
	Type    ValueType `json:"type"`
	// Default is nil where the option is unset by default.
	Default json.RawMessage `json:"default,omitempty"`
	// Min and Max bound a number, inclusively. Choices, if any, are the strings allowed.
	Min     *float64 `json:"min,omitempty"`
	Max     *float64 `json:"max,omitempty"`
	Choices []string `json:"choices,omitempty"`
	Summary string   `json:"summary"`

	// field points at the option's place in a fault.
	field func(*Fault) any
	// checkObject looks inside the value of an Object option.
	checkObject func([]byte) error
}

func (o Option) store(f *Fault, value json.RawMessage) error {
	value = bytes.TrimSpace(value)
	fits, want := false, ""
	switch field := o.field(f).(type) {
	case *int:
		var number float64
		fits, want = json.Unmarshal(value, &number) == nil && number == math.Trunc(number), "a whole number"
		if fits {
			if err := o.checkBounds(number); err != nil {
				return err
			}
			*field = int(number)
		}
	case *float64:
		fits, want = json.Unmarshal(value, field) == nil, "a number"
	case *string:
		fits, want = json.Unmarshal(value, field) == nil, "a string"
	case *[]string:
		list := value
		if bytes.HasPrefix(value, []byte(`"`)) {
			list = slices.Concat([]byte("["), value, []byte("]"))
		}
		*field = nil // copies of the fault share the old array
		fits, want = json.Unmarshal(list, field) == nil, "a list of strings"
	case *json.RawMessage:
		fits, want, *field = rawjson.Valid(value) && value[0] == '{', "keys and values", bytes.Clone(value)
	}
	if !fits || string(value) == "null" {
		return fmt.Errorf("%s must be %s, not %.60s", o.Name, want, value)
	}
	return o.check(f)
}

func (o Option) check(f *Fault) error {
	switch field := o.field(f).(type) {
	case *int:
		return o.checkBounds(float64(*field))
	case *float64:
		return o.checkBounds(*field)
	case *string:
		if o.Choices != nil && !slices.Contains(o.Choices, *field) {
			return fmt.Errorf("%s can't be %q%s", o.Name, *field, names.DidYouMean(*field, o.Choices))
		}
	case *[]string:
		if slices.Contains(*field, "") {
			return fmt.Errorf("%s has an empty entry", o.Name)
		}
		for _, path := range *field {
			if err := payload.CheckPath(path); err != nil {
				return err
			}
		}
	case *json.RawMessage:
		if *field != nil {
			return o.checkObject(*field)
		}
	}
	return nil
}

func checkSet(set []byte) (err error) {
	rawjson.Members(set, func(path string, _ []byte) {
		if path == "" {
			err = cmp.Or(err, errors.New("set has an empty path; name a field, such as status or items.0.id"))
		}
		err = cmp.Or(err, payload.CheckPath(path))
	})
	return err
}

func (o Option) checkBounds(number float64) error {
	if number >= *o.Min && number <= *o.Max {
		return nil
	}
	plain := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	return fmt.Errorf("%s must be from %s to %s, not %s", o.Name, plain(*o.Min), plain(*o.Max), plain(number))
}

func integerOption(name string, defaultValue int, minimum, maximum float64, summary string, field func(*Fault) any) Option {
	return Option{Name: name, Type: Integer, Default: json.RawMessage(strconv.Itoa(defaultValue)), Min: &minimum, Max: &maximum, Summary: summary, field: field}
}

const day = 24 * 60 * 60 * 1000 // in milliseconds

func limitOption(defaultMS int, summary string) Option {
	return integerOption("max_ms", defaultMS, 0, day, summary, func(f *Fault) any { return &f.limitMS })
}

func waitOptions(minMS, maxMS int) []Option {
	return []Option{
		integerOption("min_ms", minMS, 0, day, "the shortest wait, in milliseconds; given alone, the exact wait", func(f *Fault) any { return &f.minMS }),
		integerOption("max_ms", maxMS, 0, day, "the longest wait, in milliseconds; given alone, the wait starts from 0", func(f *Fault) any { return &f.maxMS }),
	}
}

// The forms that an error can take.
const (
	asToolError = "tool_error"
	asRPCError  = "rpc_error"
	asHTTP      = "http"
)

const sdkRetryNever = "never"

func messageOption() Option {
	return Option{Name: "message", Type: String, Summary: "the error's text, in place of the usual one", field: func(f *Fault) any { return &f.message }}
}

func errorOptions(as string) []Option {
	return []Option{
		messageOption(),
		{
			Name: "as", Type: String, Default: json.RawMessage(strconv.Quote(as)), Choices: []string{asToolError, asRPCError, asHTTP},
			Summary: "the form that the error takes", field: func(f *Fault) any { return &f.as },
		},
		{
			Name: "sdk_retry", Type: String, Default: json.RawMessage(`"usual"`), Choices: []string{"usual", sdkRetryNever},
			Summary: "for a model: never keeps the official clients from retrying, so that the agent's own code gets the error",
			field:   func(f *Fault) any { return &f.sdkRetry },
		},
	}
}

func ratioOption(summary string, aliases ...string) Option {
	return Option{
		Name: "ratio", Aliases: aliases, Type: Number, Default: json.RawMessage("0.5"), Min: new(0.0), Max: new(1.0),
		Summary: summary, field: func(f *Fault) any { return &f.ratio },
	}
}

func pathsOption() Option {
	return Option{Name: "paths", Type: Strings, Summary: "gjson paths into the payload to aim at; by default all of it", field: func(f *Fault) any { return &f.paths }}
}

func setOption(summary string) Option {
	return Option{Name: "set", Type: Object, Summary: summary, checkObject: checkSet, field: func(f *Fault) any { return &f.values }}
}

func bodyOption(summary string) Option {
	return Option{Name: "body", Type: String, Summary: summary, field: func(f *Fault) any { return &f.body }}
}
