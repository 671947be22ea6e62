package invariant

import (
	"errors"
	"math/bits"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// A step stands for about this much memory, or this much text gone through.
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

// left is a float so that products of costs can't overflow.
func (m *meter) left() float64 { return float64(m.budget) - float64(m.thread.Steps) }

func (m *meter) charge(cost float64) error {
	if cost >= m.left() {
		m.thread.Steps = m.budget
		return errExhausted
	}
	m.thread.Steps += uint64(max(0, cost))
	return nil
}

func (m *meter) weight(v starlark.Value) float64 { return weigh(v, m.left(), 0) }

// weigh returns the cost of going through all of v. It stops once past the
// limit, since a value may hold the same list many times, or hold itself.
func weigh(v starlark.Value, limit float64, depth int) float64 {
	const deepest = 2000
	total := 1.0
	switch v := v.(type) {
	case starlark.String, starlark.Bytes:
		total += breadth(v)
	case starlark.Int:
		if _, small := v.Int64(); !small {
			words := float64(v.BigInt().BitLen()) / 64
			total += words + words*words/64
		}
	case *record:
		total += float64(v.Len() + v.size/bytesPerStep)
	case starlark.Iterable:
		if depth > deepest {
			return limit + 1
		}
		if object, is := v.(*starlark.Dict); is {
			for key, value := range object.Entries() {
				if total += weigh(key, limit-total, depth+1) + weigh(value, limit-total, depth+1); total > limit {
					break
				}
			}
			break
		}
		for item := range starlark.Elements(v) {
			if total += weigh(item, limit-total, depth+1); total > limit {
				break
			}
		}
	}
	return total
}

// breadth is the cost of copying v, but not what it holds.
func breadth(v starlark.Value) float64 {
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

// lighter returns the weight of the lighter value, without going through the other.
func (m *meter) lighter(x, y starlark.Value) float64 {
	for limit := 8.0; ; limit *= 4 {
		if least := min(weigh(x, limit, 0), weigh(y, limit, 0)); least <= limit || limit > m.left() {
			return least
		}
	}
}

func (m *meter) binaryCost(op syntax.Token, x, y starlark.Value) float64 {
	switch op {
	case syntax.EQL, syntax.NEQ, syntax.LT, syntax.LE, syntax.GT, syntax.GE:
		return m.lighter(x, y)
	case syntax.IN, syntax.NOT_IN:
		switch y.(type) {
		case starlark.Mapping, *starlark.Set:
			return m.weight(x)
		case starlark.String:
			return breadth(y) / 8
		}
		return breadth(y) * m.weight(x)
	case syntax.STAR:
		if starlark.Len(x) < 0 {
			x, y = y, x
		}
		if times, isInt := y.(starlark.Int); isInt && starlark.Len(x) > 0 {
			if cost := breadth(x) * float64(times.Float()); cost <= baseSteps {
				return cost
			}
			return m.left() // a large run is no reason for a large repetition
		}
	case syntax.PERCENT:
		if format, is := x.(starlark.String); is {
			return breadth(x) + float64(strings.Count(string(format), "%"))*m.weight(y)
		}
	case syntax.PLUS:
		if starlark.Len(x) >= 0 {
			return breadth(x) + breadth(y)
		}
	default:
	}
	return m.weight(x) + m.weight(y)
}

func (m *meter) callCost(fn *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) float64 {
	switch fn.Name() {
	case "len", "type", "bool", "getattr", "hasattr":
		return 0
	case "get", "append", "add", "setdefault", "startswith", "endswith":
		return m.weight(args[:min(1, len(args))])
	case "keys", "values", "items":
		return breadth(fn.Receiver())
	}
	given := m.weight(args)
	for _, pair := range kwargs {
		given += m.weight(pair[1])
	}
	own, _ := fn.Receiver().(starlark.String)
	switch fn.Name() {
	case "sorted":
		given *= 1 + float64(bits.Len(uint(given)))/8
	case "set", "dict", "zip", "enumerate":
		given = 32 + 4*given
	case "int":
		given *= given
	case "split", "rsplit", "splitlines":
		given += float64(len(own)) / 2
	case "join", "strip", "lstrip", "rstrip":
		given *= 1 + breadth(own)
	case "format":
		given *= float64(1 + strings.Count(string(own), "{"))
	case "replace":
		if len(args) > 1 {
			old, _ := starlark.AsString(args[0])
			given += float64(strings.Count(string(own), old)) * breadth(args[1])
		}
	}
	if fn.Receiver() != nil {
		given += m.weight(fn.Receiver())
	}
	return given
}
