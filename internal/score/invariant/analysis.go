package invariant

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"go.starlark.net/syntax"

	"github.com/toolfault/toolfault/internal/names"
)

// An analysis records what a check needs from a run. It also finds mistyped fields that evaluation
// would miss, such as one inside a loop over an empty list.
type analysis struct {
	names   map[string]bool
	probes  []probeUse
	tools   []string // the strings that a tool's name is compared with
	unknown []string // the names that stand for nothing
	err     error
}

// A probeUse is a reference to a probe through "before" or "state". The name is empty if the check
// uses the whole variable.
type probeUse struct{ variable, name string }

func (p probeUse) String() string {
	if p.name == "" {
		return p.variable
	}
	return p.variable + "." + p.name
}

// A scope holds the variables of comprehensions and lambdas.
type scope map[string]*shape

func (u *analysis) fail(err error) { u.err = cmp.Or(u.err, err) }

func (u *analysis) visit(e syntax.Expr, vars scope) *shape {
	switch e := e.(type) {
	case *syntax.Ident:
		return u.name(e.Name, vars)
	case *syntax.ParenExpr:
		return u.visit(e.X, vars)
	case *syntax.DotExpr:
		return u.field(u.visit(e.X, vars), e.Name.Name)
	case *syntax.IndexExpr:
		x := u.visit(e.X, vars)
		if key, isText := text(e.Y); isText {
			return u.field(x, key)
		}
		u.visit(e.Y, vars)
		if literal, is := e.Y.(*syntax.Literal); is && x != nil {
			if i, isInt := literal.Value.(int64); isInt && i < int64(len(x.parts)) {
				return x.parts[i]
			}
		}
		return x.element()
	case *syntax.CallExpr:
		return u.call(e, vars)
	case *syntax.Comprehension:
		return u.comprehension(e, maps.Clone(vars))
	case *syntax.LambdaExpr:
		u.lambda(e, vars)
		return nil
	case *syntax.BinaryExpr:
		return u.binary(e, vars)
	}
	var parts []*shape
	for _, child := range children(e) {
		parts = append(parts, u.visit(*child, vars))
	}
	switch e.(type) {
	case *syntax.SliceExpr:
		return parts[0]
	case *syntax.TupleExpr:
		return &shape{parts: parts}
	case *syntax.CondExpr:
		return commonShape(parts[1], parts[2])
	}
	return nil
}

// commonShape describes a value that is either a or b. It returns nil, for unknown, if they differ.
func commonShape(a, b *shape) *shape {
	switch {
	case a == nil || b == nil:
		return nil
	case a.item != nil:
		return &shape{item: commonShape(a.item, b.item)}
	case a.kind != "" && a.kind == b.kind, a.isTool && b.isTool:
		return a
	}
	return nil
}

func (u *analysis) name(name string, vars scope) *shape {
	if s, local := vars[name]; local {
		return s
	}
	if !slices.Contains(worldNames(), name) {
		if !slices.Contains(builtinNames(), name) {
			u.unknown = append(u.unknown, name)
			u.fail(unknownName(name, slices.Sorted(maps.Keys(vars))))
		}
		return nil
	}
	u.names[name] = true
	switch name {
	case "calls":
		return &shape{item: callShape()}
	case "effects":
		return &shape{item: effectShape()}
	case "before", "state":
		u.probes = append(u.probes, probeUse{variable: name})
		return &shape{probeVariable: name}
	}
	return nil
}

func (u *analysis) field(x *shape, name string) *shape {
	switch {
	case x == nil:
		return nil
	case x.probeVariable != "":
		// Insert it before the use of the whole variable, so that an error names the probe.
		u.probes = slices.Insert(u.probes, 0, probeUse{x.probeVariable, name})
	case x.kind != "" && !slices.Contains(x.names, name):
		u.fail(noField(x.kind, name, x.names))
	case x.item != nil:
		u.fail(fmt.Errorf("a list has no field %q; write [x.%s for x in ...], or len(...) for its length", name, name))
	}
	return x.fields[name]
}

func (u *analysis) binary(e *syntax.BinaryExpr, vars scope) *shape {
	x, y := u.visit(e.X, vars), u.visit(e.Y, vars)
	switch e.Op {
	case syntax.EQL, syntax.NEQ:
		u.compare(x, e.Y)
		u.compare(y, e.X)
	case syntax.IN, syntax.NOT_IN:
		u.compare(y.element(), e.X)
		if key, isText := text(e.X); isText && y != nil && y.item == nil {
			u.field(y, key)
		}
		switch choices := unwrap(e.Y); choices.(type) {
		case *syntax.ListExpr, *syntax.TupleExpr:
			for _, choice := range children(choices) {
				u.compare(x, *choice)
			}
		default:
			u.compare(x, choices) // ("name") is a string, but was meant as a tuple
		}
	case syntax.PLUS, syntax.AND, syntax.OR:
		return commonShape(x, y)
	default:
	}
	return nil
}

func (u *analysis) compare(s *shape, with syntax.Expr) {
	switch value, isText := text(with); {
	case s == nil || !isText:
	case s.isTool:
		u.tools = append(u.tools, value)
	case s.choices != nil && !slices.Contains(s.choices, value):
		u.fail(fmt.Errorf("a call's effect is never %q%s", value, names.DidYouMean(value, s.choices)))
	}
}

func (u *analysis) comprehension(e *syntax.Comprehension, vars scope) *shape {
	for _, clause := range e.Clauses {
		switch clause := clause.(type) {
		case *syntax.ForClause:
			vars.bind(clause.Vars, u.visit(clause.X, vars).element())
		case *syntax.IfClause:
			u.visit(clause.Cond, vars)
		}
	}
	if item := u.visit(e.Body, vars); item != nil {
		return &shape{item: item}
	}
	return nil
}

func (vars scope) bind(target syntax.Expr, s *shape) {
	if name, is := unwrap(target).(*syntax.Ident); is {
		vars[name.Name] = s
		return
	}
	for i, part := range children(unwrap(target)) {
		if s != nil && i < len(s.parts) {
			vars.bind(*part, s.parts[i])
		} else {
			vars.bind(*part, nil)
		}
	}
}

func (u *analysis) lambda(e *syntax.LambdaExpr, outer scope, args ...*shape) {
	vars := maps.Clone(outer)
	for i, param := range e.Params {
		if withDefault, is := param.(*syntax.BinaryExpr); is {
			u.visit(withDefault.Y, outer)
			param = withDefault.X
		}
		if _, plain := param.(*syntax.Ident); plain && i < len(args) {
			vars.bind(param, args[i])
		} else {
			vars.bind(param, nil)
		}
	}
	u.visit(e.Body, vars)
}

func (u *analysis) call(e *syntax.CallExpr, vars scope) *shape {
	var args []*shape
	for _, arg := range e.Args {
		name, value := keyword(arg)
		if key, isLambda := (*value).(*syntax.LambdaExpr); isLambda && name == "key" && len(args) == 1 {
			u.lambda(key, vars, args[0].element())
		} else if s := u.visit(*value, vars); name == "" {
			args = append(args, s)
		}
	}
	switch fn := unwrap(e.Fn).(type) {
	case *syntax.LambdaExpr:
		u.lambda(fn, vars, args...)
	case *syntax.DotExpr:
		return u.method(u.visit(fn.X, vars), fn.Name.Name, e.Args)
	case *syntax.Ident:
		u.visit(fn, vars)
		if _, shadowed := vars[fn.Name]; !shadowed && len(args) > 0 {
			return u.builtin(fn.Name, args, e.Args)
		}
	default:
		u.visit(fn, vars)
	}
	return nil
}

func (u *analysis) method(x *shape, name string, args []syntax.Expr) *shape {
	if x == nil {
		return nil
	}
	if len(args) > 0 && name == "count" {
		u.compare(x.item, args[0])
	} else if len(args) > 0 && name == "get" {
		if key, isText := text(args[0]); isText {
			return u.field(x, key)
		}
	}
	if methods := methodsOf(x); methods != nil && !slices.Contains(methods, name) {
		u.fail(fmt.Errorf("there is no method .%s() here%s", name, names.DidYouMean(name, methods)))
	}
	return nil
}

func (u *analysis) builtin(name string, args []*shape, written []syntax.Expr) *shape {
	switch name {
	case "sorted", "reversed", "list", "tuple", "set":
		if item := args[0].element(); item != nil {
			return &shape{item: item}
		}
	case "min", "max":
		if len(args) == 1 {
			return args[0].element()
		}
	case "enumerate":
		return &shape{item: &shape{parts: []*shape{nil, args[0].element()}}}
	case "zip":
		row := &shape{}
		for _, arg := range args {
			row.parts = append(row.parts, arg.element())
		}
		return &shape{item: row}
	case "getattr", "hasattr":
		if key, isText := text(written[min(1, len(written)-1)]); isText {
			field := u.field(args[0], key)
			if name == "getattr" {
				return field
			}
		}
	}
	return nil
}
