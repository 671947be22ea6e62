// Package stated reads the bounds, enumerations and uniqueness that an OpenAPI file or SQL DDL states.
package stated

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
)

// MaxMiB is the size limit of a file.
const MaxMiB = 64

// A File is what one file states.
type File struct {
	Path     string
	Subjects []Subject
	// Unread names the constraints and references that were passed over.
	Unread []string
}

// A Subject is an operation or a table.
type Subject struct {
	// Label is the likes of "POST /refunds" and "table refunds".
	Label string
	// Operation is the operation's id, or one made from its method and path. It is "" for a table.
	Operation string
	// Method is in lower case, and "" for a table.
	Method string
	// Noun is the table's name, or the last fixed part of the operation's path.
	Noun string
	// Fields include those with no constraint.
	Fields []Field
	// Unique holds the sets of fields whose values no two rows share.
	Unique [][]string
}

// Each is the step in a path that stands for every item of a list.
const Each = "[]"

// A Field is a parameter, a property or a column.
type Field struct {
	Path   []string
	Limits []Limit
	// Choices is nil if any value will do.
	Choices []Choice
	// Distinct is set for a list in which no item may come twice.
	Distinct bool
}

// A Measure is what a limit applies to.
type Measure int

// The measures: a number, the characters of a text, and the items of a list.
const (
	Value Measure = iota
	Length
	Items
)

// A Limit is a bound, such as a value of >= 1.
type Limit struct {
	Of               Measure
	Operator, Number string
}

// A Choice is one value of an enumeration.
type Choice struct {
	Text     string
	IsNumber bool
}

// IsConstrained reports whether anything is stated of the field.
func (f Field) IsConstrained() bool { return f.Limits != nil || f.Choices != nil || f.Distinct }

// withField adds a field to a list. If it is there already, both sets of constraints apply.
func withField(fields []Field, more Field) []Field {
	i := slices.IndexFunc(fields, func(f Field) bool { return slices.Equal(f.Path, more.Path) })
	if i < 0 {
		return append(fields, more)
	}
	f := &fields[i]
	for _, limit := range more.Limits {
		if !slices.Contains(f.Limits, limit) {
			f.Limits = append(slices.Clip(f.Limits), limit)
		}
	}
	if f.Choices == nil {
		f.Choices = more.Choices
	} else if more.Choices != nil {
		f.Choices = slices.DeleteFunc(slices.Clone(f.Choices), func(c Choice) bool { return !slices.Contains(more.Choices, c) })
	}
	f.Distinct = f.Distinct || more.Distinct
	return fields
}

// number returns a number as JSON writes it.
func number(text string) (_ string, isNumber bool) {
	text = strings.TrimSpace(text)
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(value, 0) || math.IsNaN(value) {
		return "", false
	}
	if !json.Valid([]byte(text)) {
		text = strconv.FormatFloat(value, 'f', -1, 64)
	}
	return text, true
}

// withLimit adds a limit, unless it says nothing: a length of at least 0, or one of the huge bounds
// that libraries give every integer.
func withLimit(limits []Limit, limit Limit) []Limit {
	value, _ := strconv.ParseFloat(limit.Number, 64)
	if math.Abs(value) >= 1<<53-1 || limit.Of != Value && limit.Operator == ">=" && value <= 0 {
		return limits
	}
	return append(limits, limit)
}
