package invariant

import (
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// builtins returns the functions that we add to Starlark's, and the hooks that instrument inserts.
func (m *meter) builtins() starlark.StringDict {
	names := starlark.StringDict{}
	define := func(name string, fn func(starlark.Tuple, []starlark.Tuple) (starlark.Value, error)) {
		names[name] = builtin(name, fn)
	}
	hook := func(name string, fn func(starlark.Tuple) (starlark.Value, error)) {
		define(name, func(args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) { return fn(args) })
	}
	hook("$attribute", func(args starlark.Tuple) (starlark.Value, error) {
		name, _ := starlark.AsString(args[1])
		return attribute(args[0], name)
	})
	hook("$method", func(args starlark.Tuple) (starlark.Value, error) {
		name, _ := starlark.AsString(args[1])
		return method(args[0], name)
	})
	hook("$binary", func(args starlark.Tuple) (starlark.Value, error) {
		op, _ := starlark.AsInt32(args[0])
		return m.binary(syntax.Token(op), args[1], args[2])
	})
	hook("$index", func(args starlark.Tuple) (starlark.Value, error) { return m.index(args[0], args[1]) })
	hook("$weigh", func(args starlark.Tuple) (starlark.Value, error) { return args[0], m.charge(m.cost(args[0])) })
	hook("$made", func(args starlark.Tuple) (starlark.Value, error) { return args[0], m.charge(shallowCost(args[0])) })
	define("$call", func(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		return m.call(args[0], args[1:], kwargs)
	})
	define("sum", m.sum)
	define("getattr", getattr)
	define("hasattr", hasattr)
	return names
}

func builtin(name string, fn func(starlark.Tuple, []starlark.Tuple) (starlark.Value, error)) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		return fn(args, kwargs)
	})
}

func (m *meter) binary(op syntax.Token, x, y starlark.Value) (starlark.Value, error) {
	if err := m.charge(m.binaryCost(op, x, y)); err != nil {
		return nil, err
	}
	switch op {
	case syntax.EQL, syntax.NEQ, syntax.LT, syntax.LE, syntax.GT, syntax.GE:
		const maxDepth = 1000
		holds, err := starlark.CompareDepth(op, comparedWith(x, y), comparedWith(y, x), maxDepth)
		return starlark.Bool(holds), err
	default:
		return starlark.Binary(op, x, y)
	}
}

// comparedWith converts a record to a dict when it is compared with one. Among records, each equals
// only itself.
func comparedWith(v, other starlark.Value) starlark.Value {
	if r, is := v.(*record); is && other.Type() == "dict" {
		return r.dict()
	}
	return v
}

func (m *meter) index(x, key starlark.Value) (starlark.Value, error) {
	if err := m.charge(m.cost(key)); err != nil {
		return nil, err
	}
	switch x := x.(type) {
	case starlark.Mapping:
		if name, isText := key.(starlark.String); isText {
			return attribute(x, string(name))
		}
		if value, found, err := x.Get(key); found || err != nil {
			return value, err
		}
		return nil, fmt.Errorf("the object has no key %.80s", key)
	case starlark.Indexable:
		i, err := starlark.AsInt32(key)
		if err != nil {
			return nil, fmt.Errorf("the index of a %s must be a whole number, not %.80s", x.Type(), key)
		}
		if i < -x.Len() || i >= x.Len() {
			return nil, fmt.Errorf("index %d is out of range for a %s of length %d", i, x.Type(), x.Len())
		}
		return x.Index((i + x.Len()) % x.Len()), nil
	}
	return nil, fmt.Errorf("a value of type %s has no [%.80s]", x.Type(), key)
}

func (m *meter) call(fn starlark.Value, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	b, isBuiltin := fn.(*starlark.Builtin)
	if !isBuiltin {
		return starlark.Call(m.thread, fn, args, kwargs)
	}
	if err := m.charge(m.callCost(b, args, kwargs)); err != nil {
		return nil, err
	}
	for i, pair := range kwargs {
		if key, isFunction := pair[1].(starlark.Callable); isFunction {
			kwargs[i] = starlark.Tuple{pair[0], m.sortKey(key)}
		}
	}
	result, err := starlark.Call(m.thread, fn, args, kwargs)
	if err == nil && b.Name() == "range" {
		err = m.charge(shallowCost(result))
	}
	return result, err
}

// sortKey meters a function that a builtin calls, and the comparing of its results.
func (m *meter) sortKey(key starlark.Callable) starlark.Value {
	return builtin("key", func(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		result, err := m.call(key, args, kwargs)
		if err != nil {
			return nil, err
		}
		return result, m.charge(4 * m.cost(result))
	})
}

// sum counts True as 1, as Python's does.
func (m *meter) sum(args starlark.Tuple, kwargs []starlark.Tuple) (total starlark.Value, err error) {
	var items starlark.Iterable
	total = starlark.MakeInt(0)
	if err := starlark.UnpackArgs("sum", args, kwargs, "iterable", &items, "start?", &total); err != nil {
		return nil, err
	}
	for item := range starlark.Elements(items) {
		switch item {
		case starlark.True:
			item = starlark.MakeInt(1)
		case starlark.False:
			item = starlark.MakeInt(0)
		}
		if total, err = m.binary(syntax.PLUS, total, item); err != nil {
			return nil, fmt.Errorf("sum: %w", err)
		}
	}
	return total, nil
}

func getattr(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var x, fallback starlark.Value
	var name string
	if err := starlark.UnpackPositionalArgs("getattr", args, kwargs, 2, &x, &name, &fallback); err != nil {
		return nil, err
	}
	if fallback != nil && !hasKey(x, name) {
		return fallback, nil
	}
	return attribute(x, name)
}

func hasattr(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var x starlark.Value
	var name string
	err := starlark.UnpackPositionalArgs("hasattr", args, kwargs, 2, &x, &name)
	return starlark.Bool(hasKey(x, name)), err
}

func hasKey(x starlark.Value, name string) (found bool) {
	if object, is := x.(starlark.Mapping); is {
		_, found, _ = object.Get(starlark.String(name))
	}
	return found
}
