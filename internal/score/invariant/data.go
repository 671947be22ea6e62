package invariant

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/names"
)

// fromJSON converts valid JSON, or no input, in one pass however deeply it is nested.
func fromJSON(raw []byte) starlark.Value {
	decoder := json.NewDecoder(bytes.NewReader(wire.Trim(raw)))
	decoder.UseNumber()
	value, _ := nextValue(decoder)
	return value
}

// nextValue reports false at the end of a list, of an object or of the text.
func nextValue(decoder *json.Decoder) (starlark.Value, bool) {
	token, err := decoder.Token()
	switch token := token.(type) {
	case string:
		return starlark.String(token), true
	case bool:
		return starlark.Bool(token), true
	case json.Number:
		return fromNumber(string(token)), true
	}
	switch token {
	case json.Delim('['):
		var items []starlark.Value
		for item, more := nextValue(decoder); more; item, more = nextValue(decoder) {
			items = append(items, item)
		}
		return starlark.NewList(items), true
	case json.Delim('{'):
		object := new(starlark.Dict)
		for key, more := nextValue(decoder); more; key, more = nextValue(decoder) {
			value, _ := nextValue(decoder)
			_ = object.SetKey(key, value) // a new dict takes any string
		}
		return object, true
	}
	return starlark.None, token == nil && err == nil
}

// fromNumber converts a JSON number. A very long one stays a string, since parsing it would take
// quadratic time.
func fromNumber(number string) starlark.Value {
	const maxDigits = 10_000
	if len(number) > maxDigits {
		return starlark.String(number)
	}
	if whole, isWhole := new(big.Int).SetString(number, 10); isWhole {
		return starlark.MakeBigInt(whole)
	}
	f, _ := strconv.ParseFloat(number, 64) // out of range is infinity
	return starlark.Float(f)
}

func put(object *starlark.Dict, key string, value starlark.Value) {
	_ = object.SetKey(starlark.String(key), value) // a new dict takes any string
}

// fromGo converts part of a call record. Unlike its JSON, the result has every
// field, so that a check needn't ask whether an empty one is there.
func fromGo(v reflect.Value) starlark.Value {
	switch special := v.Interface().(type) {
	case json.RawMessage:
		return fromJSON(special)
	case time.Time:
		if special.IsZero() {
			return starlark.None
		}
		return starlark.String(special.Format(time.RFC3339Nano))
	}
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			return starlark.None
		}
		return fromGo(v.Elem())
	case reflect.Struct:
		object := new(starlark.Dict)
		for name, field := range jsonFields(v.Type()) {
			put(object, name, fromGo(v.FieldByIndex(field.Index)))
		}
		return object
	case reflect.Slice:
		items := make([]starlark.Value, v.Len())
		for i := range items {
			items[i] = fromGo(v.Index(i))
		}
		return starlark.NewList(items)
	case reflect.String:
		return starlark.String(v.String())
	case reflect.Float64:
		return starlark.Float(v.Float())
	default:
		raw, _ := json.Marshal(v.Interface()) // it came from JSON
		return fromJSON(raw)
	}
}

func jsonFields(t reflect.Type) iter.Seq2[string, reflect.StructField] {
	return func(yield func(string, reflect.StructField) bool) {
		for _, field := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name != "" && name != "-" && !yield(name, field) {
				return
			}
		}
	}
}

// attribute evaluates x.name when it is not being called. A dict's keys take precedence over its
// methods, and a method is an error, so that `x.items != []` does not hold just because x has no
// "items" key.
func attribute(x starlark.Value, name string) (starlark.Value, error) {
	if object, isObject := x.(starlark.IterableMapping); isObject {
		if value, found, err := object.Get(starlark.String(name)); found || err != nil {
			return value, err
		}
		var keys []string
		for key := range starlark.Elements(object) {
			if text, isText := starlark.AsString(key); isText {
				keys = append(keys, text)
			}
		}
		return nil, fmt.Errorf("the object has no key %q%s; for a key that may be absent write .get(%q)", name, names.DidYouMean(name, keys), name)
	}
	if _, err := method(x, name); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf(".%s is a method of a %s; call it, as in .%s()", name, x.Type(), name)
}

func method(x starlark.Value, name string) (starlark.Value, error) {
	if r, isRecord := x.(*record); isRecord {
		if name == "get" {
			return starlark.NewBuiltin(name, r.get), nil
		}
		x = r.dict()
	}
	hint := ""
	if holder, has := x.(starlark.HasAttrs); has {
		if value, err := holder.Attr(name); value != nil || err != nil {
			return value, err
		}
		hint = names.DidYouMean(name, holder.AttrNames())
	}
	return nil, fmt.Errorf("a value of type %s has no .%s%s", x.Type(), name, hint)
}
