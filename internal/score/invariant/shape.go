package invariant

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/ledger"
)

// A shape is what is known about a value before there is a run. Nil means that nothing is known.
type shape struct {
	// kind, names and fields describe an object with fixed fields.
	kind   string
	names  []string
	fields map[string]*shape

	item          *shape   // of a list
	parts         []*shape // of a tuple
	probeVariable string   // "before" or "state", for the probes
	isTool        bool     // a tool's name
	choices       []string // of a string with fixed values
}

func (s *shape) add(name string, field *shape) {
	if s.fields == nil {
		s.fields = map[string]*shape{}
	}
	if _, had := s.fields[name]; !had {
		s.names = append(s.names, name)
	}
	s.fields[name] = field
}

func (s *shape) element() *shape {
	if s == nil {
		return nil
	}
	return s.item
}

func effectShape() *shape {
	s := &shape{kind: "effect"}
	s.add("tool", &shape{isTool: true})
	s.add("type", s.fields["tool"])
	for _, name := range append([]string{"server", "arguments", "result", "seq"}, arcFields()...) {
		s.add(name, nil)
	}
	return s
}

func callShape() *shape {
	s := shapeOf(reflect.TypeFor[ledger.Record]())
	s.kind = "call"
	s.add("tool", &shape{isTool: true})
	s.add("type", s.fields["tool"])
	s.add("result", nil)
	return s
}

func shapeOf(t reflect.Type) *shape {
	switch {
	case t == reflect.TypeFor[json.RawMessage](), t == reflect.TypeFor[time.Time]():
	case t == reflect.TypeFor[call.Effect]():
		return &shape{choices: []string{string(call.Committed), string(call.Failed), string(call.NotRun), string(call.Unknown)}}
	case t.Kind() == reflect.Pointer:
		return shapeOf(t.Elem())
	case t.Kind() == reflect.Slice:
		return &shape{item: shapeOf(t.Elem())}
	case t.Kind() == reflect.Struct:
		s := &shape{kind: strings.ToLower(t.Name())}
		for name, field := range jsonFields(t) {
			s.add(name, shapeOf(field.Type))
		}
		return s
	}
	return nil
}

func noField(kind, name string, fields []string) error {
	return fmt.Errorf("%ss have no field %q%s", kind, name, names.DidYouMean(name, fields))
}
