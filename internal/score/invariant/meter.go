package invariant

import (
	"errors"
	"math/bits"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// bytesPerStep is how much memory allocated, or text scanned, counts as one step.
const bytesPerStep = 16

// baseSteps is the part of a budget that doesn't grow with the run.
const baseSteps = 4_000_000

var errExhausted = errors.New("too many steps")

// A meter charges for an operation before it runs, in Starlark's own steps.
type meter struct {
	thread *starlark.Thread
	budget uint64
}

func newMeter(budget uint64) *meter {
	m := &meter{thread: &starlark.Thread{}, budget: budget}
	m.thread.SetMaxExecutionSteps(budget)
	return m
}

func (m *meter) exhausted() bool { return m.thread.Steps >= m.budget }

// remaining returns the steps left, as a float so that products of costs can't overflow.
func (m *meter) remaining() float64 { return float64(m.budget) - float64(m.thread.Steps) }

func (m *meter) charge(cost float64) error {
	if cost >= m.remaining() {
		m.thread.Steps = m.budget
		return errExhausted
	}
	m.thread.Steps += uint64(max(0, cost))
	return nil
}

func (m *meter) cost(v starlark.Value) float64 { return deepCost(v, m.remaining(), 0) }

// deepCost returns the cost of traversing all of v. It stops once past the limit, since a value may
// hold the same list many times, or hold itself.
func deepCost(v starlark.Value, limit float64, depth int) float64 {
	const maxDepth = 2000
	total := 1.0
	switch v := v.(type) {
	case starlark.String, starlark.Bytes:
		total += shallowCost(v)
	case starlark.Int:
		if _, small := v.Int64(); !small {
			words := float64(v.BigInt().BitLen()) / 64
			total += words + words*words/64
		}
	case *record:
		total += float64(v.Len() + v.size/bytesPerStep)
	case starlark.Iterable:
		if depth > maxDepth {
			return limit + 1
		}
		if object, is := v.(*starlark.Dict); is {
			for key, value := range object.Entries() {
				total += deepCost(key, limit-total, depth+1) + deepCost(value, limit-total, depth+1)
				if total > limit {
					break
				}
			}
			break
		}
		for item := range starlark.Elements(v) {
			total += deepCost(item, limit-total, depth+1)
			if total > limit {
				break
			}
		}
	}
	return total
}

// shallowCost is the cost of copying v, but not the values that it holds.
func shallowCost(v starlark.Value) float64 {
	const perTable, perEntry = 32, 4
	length := float64(max(0, starlark.Len(v)))
	switch v.(type) {
	case starlark.String, starlark.Bytes:
		return length / bytesPerStep
	case *starlark.Dict, *starlark.Set:
		return perTable + perEntry*length
	}
	return length
}

// smallerCost returns the lower of the two values' costs, without traversing all of the larger one.
func (m *meter) smallerCost(x, y starlark.Value) float64 {
	for limit := 8.0; ; limit *= 4 {
		if least := min(deepCost(x, limit, 0), deepCost(y, limit, 0)); least <= limit || limit > m.remaining() {
			return least
		}
	}
}

func (m *meter) binaryCost(op syntax.Token, x, y starlark.Value) float64 {
	switch op {
	case syntax.EQL, syntax.NEQ, syntax.LT, syntax.LE, syntax.GT, syntax.GE:
		return m.smallerCost(x, y)
	case syntax.IN, syntax.NOT_IN:
		switch y.(type) {
		case starlark.Mapping, *starlark.Set:
			return m.cost(x)
		case starlark.String:
			return shallowCost(y) / 8
		}
		return shallowCost(y) * m.cost(x)
	case syntax.STAR:
		if starlark.Len(x) < 0 {
			x, y = y, x
		}
		if times, isInt := y.(starlark.Int); isInt && starlark.Len(x) > 0 {
			if cost := shallowCost(x) * float64(times.Float()); cost <= baseSteps {
				return cost
			}
			return m.remaining() // refused even if a large run has raised the budget
		}
	case syntax.PERCENT:
		if format, is := x.(starlark.String); is {
			return shallowCost(x) + float64(strings.Count(string(format), "%"))*m.cost(y)
		}
	case syntax.PLUS:
		if starlark.Len(x) >= 0 {
			return shallowCost(x) + shallowCost(y)
		}
	default:
	}
	return m.cost(x) + m.cost(y)
}

func (m *meter) callCost(fn *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) float64 {
	switch fn.Name() {
	case "len", "type", "bool", "getattr", "hasattr":
		return 0
	case "get", "append", "add", "setdefault", "startswith", "endswith":
		return m.cost(args[:min(1, len(args))])
	case "keys", "values", "items":
		return shallowCost(fn.Receiver())
	}
	cost := m.cost(args)
	for _, pair := range kwargs {
		cost += m.cost(pair[1])
	}
	receiver, _ := fn.Receiver().(starlark.String)
	switch fn.Name() {
	case "sorted":
		cost *= 1 + float64(bits.Len(uint(cost)))/8
	case "set", "dict", "zip", "enumerate":
		cost = 32 + 4*cost
	case "int":
		cost *= cost
	case "split", "rsplit", "splitlines":
		cost += float64(len(receiver)) / 2
	case "join", "strip", "lstrip", "rstrip":
		cost *= 1 + shallowCost(receiver)
	case "format":
		cost *= float64(1 + strings.Count(string(receiver), "{"))
	case "replace":
		if len(args) > 1 {
			old, _ := starlark.AsString(args[0])
			cost += float64(strings.Count(string(receiver), old)) * shallowCost(args[1])
		}
	}
	if fn.Receiver() != nil {
		cost += m.cost(fn.Receiver())
	}
	return cost
}
