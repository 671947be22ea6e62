package invariant

import (
	"reflect"
	"slices"

	"go.starlark.net/starlark"

	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/ledger"
)

// A record is a call or an effect. Each field is converted when first read.
type record struct {
	layout      *layout
	index, size int
	values      []starlark.Value
}

// A layout is what the records of one list share.
type layout struct {
	kind    string
	fields  []string
	convert func(index int, field string) starlark.Value
}

func (l *layout) list(length int, size func(index int) int) *starlark.List {
	items := make([]starlark.Value, length)
	for i := range items {
		items[i] = &record{layout: l, index: i, size: size(i)}
	}
	return starlark.NewList(items)
}

func effectRecords(effects []*evidence.Effect) *starlark.List {
	l := &layout{"effect", effectShape().names, func(i int, field string) starlark.Value {
		switch e := effects[i]; field {
		case "seq":
			return starlark.MakeInt(e.Call.Seq)
		case "server":
			return starlark.String(e.Server)
		case "arguments":
			return argumentsOf(e.Arguments)
		case "result":
			return fromJSON(evidence.Data(e.Result))
		case "tool", "type":
			return starlark.String(e.Call.Tool)
		default:
			return arcField(e, field)
		}
	}}
	return l.list(len(effects), func(i int) int { return sizeOf(effects[i].Call) })
}

func callRecords(calls []*evidence.Call) *starlark.List {
	places := map[string][]int{}
	for name, field := range jsonFields(reflect.TypeFor[ledger.Record]()) {
		places[name] = field.Index
	}
	l := &layout{"call", callShape().names, func(i int, field string) starlark.Value {
		switch c := calls[i]; field {
		case "tool", "type":
			return starlark.String(c.Tool)
		case "write":
			return starlark.Bool(c.Write)
		case "arguments":
			return argumentsOf(c.Arguments)
		case "result":
			return fromJSON(evidence.Data(c.Served()))
		default:
			return fromGo(reflect.ValueOf(c.Record).Elem().FieldByIndex(places[field]))
		}
	}}
	return l.list(len(calls), func(i int) int { return sizeOf(calls[i]) })
}

func argumentsOf(raw []byte) starlark.Value {
	if value := fromJSON(raw); value != starlark.None {
		return value
	}
	return new(starlark.Dict)
}

func sizeOf(c *evidence.Call) int {
	size := len(c.Arguments)
	for _, m := range []*ledger.Message{c.Truth, c.Shown} {
		if m != nil {
			size += len(m.Result) + len(m.Error)
		}
	}
	return size
}

func (r *record) Type() string               { return r.layout.kind }
func (r *record) String() string             { return r.dict().String() }
func (r *record) Freeze()                    {}
func (r *record) Truth() starlark.Bool       { return true }
func (r *record) Hash() (uint32, error)      { return uint32(r.index), nil }
func (r *record) Len() int                   { return len(r.layout.fields) }
func (r *record) Items() []starlark.Tuple    { return r.dict().Items() }
func (r *record) Iterate() starlark.Iterator { return r.dict().Iterate() }

func (r *record) Get(key starlark.Value) (starlark.Value, bool, error) {
	name, _ := starlark.AsString(key)
	i := slices.Index(r.layout.fields, name)
	if i < 0 {
		return nil, false, nil
	}
	if r.values == nil {
		r.values = make([]starlark.Value, r.Len())
	}
	if r.values[i] == nil {
		r.values[i] = r.layout.convert(r.index, name)
		r.values[i].Freeze()
	}
	return r.values[i], true, nil
}

// get implements .get(). It ignores the default, since a record has all its fields and any other name
// is a typo.
func (r *record) get(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var name string
	var unused starlark.Value
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &name, &unused); err != nil {
		return nil, err
	}
	if value, found, _ := r.Get(starlark.String(name)); found {
		return value, nil
	}
	return nil, noField(r.layout.kind, name, r.layout.fields)
}

func (r *record) dict() *starlark.Dict {
	object := starlark.NewDict(r.Len())
	for _, name := range r.layout.fields {
		value, _, _ := r.Get(starlark.String(name))
		put(object, name, value)
	}
	object.Freeze()
	return object
}
