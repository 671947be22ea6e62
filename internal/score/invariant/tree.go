package invariant

import (
	"slices"

	"go.starlark.net/syntax"
)

// children returns pointers to the subexpressions that e evaluates.
func children(e syntax.Expr) (places []*syntax.Expr) {
	each := func(list []syntax.Expr) {
		for i := range list {
			places = append(places, &list[i])
		}
	}
	switch e := e.(type) {
	case *syntax.ParenExpr:
		places = append(places, &e.X)
	case *syntax.UnaryExpr:
		places = append(places, &e.X)
	case *syntax.DotExpr:
		places = append(places, &e.X)
	case *syntax.BinaryExpr:
		places = append(places, &e.X, &e.Y)
	case *syntax.IndexExpr:
		places = append(places, &e.X, &e.Y)
	case *syntax.SliceExpr:
		places = append(places, &e.X, &e.Lo, &e.Hi, &e.Step)
	case *syntax.CondExpr:
		places = append(places, &e.Cond, &e.True, &e.False)
	case *syntax.DictEntry:
		places = append(places, &e.Key, &e.Value)
	case *syntax.ListExpr:
		each(e.List)
	case *syntax.TupleExpr:
		each(e.List)
	case *syntax.DictExpr:
		each(e.List)
	case *syntax.LambdaExpr:
		places = append(places, &e.Body)
		for _, param := range e.Params {
			if name, value := keyword(param); name != "" {
				places = append(places, value)
			}
		}
	case *syntax.Comprehension:
		places = append(places, &e.Body)
		for _, clause := range e.Clauses {
			switch clause := clause.(type) {
			case *syntax.ForClause:
				places = append(places, &clause.X)
			case *syntax.IfClause:
				places = append(places, &clause.Cond)
			}
		}
	}
	return slices.DeleteFunc(places, func(place *syntax.Expr) bool { return *place == nil })
}

// keyword splits name=value. Any other argument has no name.
func keyword(arg syntax.Expr) (name string, value *syntax.Expr) {
	if pair, is := arg.(*syntax.BinaryExpr); is && pair.Op == syntax.EQ {
		if ident, named := pair.X.(*syntax.Ident); named {
			return ident.Name, &pair.Y
		}
	}
	return "", &arg
}

func unwrap(e syntax.Expr) syntax.Expr {
	if paren, is := e.(*syntax.ParenExpr); is {
		return unwrap(paren.X)
	}
	return e
}

func text(e syntax.Expr) (string, bool) {
	if literal, is := unwrap(e).(*syntax.Literal); is && literal.Token == syntax.STRING {
		value, isText := literal.Value.(string)
		return value, isText
	}
	return "", false
}

// instrument rewrites e so that each operation that can cost more than a step goes through the meter,
// since Starlark counts even "x" * n as one step. It also lets x.key read a dict. The hooks' names
// start with $, so no check can refer to them.
func instrument(e syntax.Expr) syntax.Expr {
	if call, is := e.(*syntax.CallExpr); is {
		return instrumentCall(call)
	}
	for _, child := range children(e) {
		*child = instrument(*child)
	}
	switch e := e.(type) {
	case *syntax.DotExpr:
		return hook("$attribute", e.X, quoted(e.Name.Name))
	case *syntax.BinaryExpr:
		if e.Op != syntax.AND && e.Op != syntax.OR {
			return hook("$binary", &syntax.Literal{Token: syntax.INT, Value: int64(e.Op)}, e.X, e.Y)
		}
	case *syntax.UnaryExpr:
		if e.Op != syntax.NOT {
			e.X = hook("$weigh", e.X)
		}
	case *syntax.IndexExpr:
		return hook("$index", e.X, e.Y)
	case *syntax.DictEntry:
		e.Key = hook("$weigh", e.Key)
	case *syntax.SliceExpr, *syntax.DictExpr:
		return hook("$made", e)
	}
	return e
}

func instrumentCall(e *syntax.CallExpr) syntax.Expr {
	if dot, is := e.Fn.(*syntax.DotExpr); is {
		e.Fn = hook("$method", instrument(dot.X), quoted(dot.Name.Name))
	} else {
		e.Fn = instrument(e.Fn)
	}
	for i, arg := range e.Args {
		name, value := keyword(arg)
		dot, isDot := (*value).(*syntax.DotExpr)
		switch {
		case name == "":
			e.Args[i] = instrument(arg)
		case name == "key" && isDot:
			*value = hook("$method", instrument(dot.X), quoted(dot.Name.Name))
		default:
			*value = instrument(*value)
		}
	}
	return hook("$call", append([]syntax.Expr{e.Fn}, e.Args...)...)
}

func hook(name string, args ...syntax.Expr) syntax.Expr {
	return &syntax.CallExpr{Fn: &syntax.Ident{Name: name}, Args: args}
}

func quoted(s string) syntax.Expr { return &syntax.Literal{Token: syntax.STRING, Value: s} }
