// Package invariant evaluates a user's checks of a run. A check is a Starlark
// expression, and one that can't be evaluated is an error, never a pass.
package invariant

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/toolfault/toolfault/internal/names"
)

// An Invariant is something that must be true of every run.
type Invariant struct {
	ID, Statement, Check, Category, Status string
	// Warning is set if a violation doesn't fail the gate.
	Warning bool
	// Place is the prefix for messages about it, as in "toolfault.yaml:14: ". It may be "".
	Place string
}

// Statuses lists the valid statuses.
func Statuses() []string {
	return []string{"accepted", "active", "approved", "proposed", "candidate", "draft", "rejected", "disabled"}
}

// Active reports whether the invariant is to be checked.
func (i Invariant) Active() bool {
	return slices.Contains([]string{"", "accepted", "active", "approved"}, strings.ToLower(i.Status))
}

// Compile reports the mistakes in a check that can be found without a run.
func Compile(expr string) error {
	_, _, err := compile(expr)
	return err
}

// CompileWith is Compile for a check that may use only the named probes.
func CompileWith(expr string, probes []string) error {
	_, used, err := compile(expr)
	if err != nil {
		return err
	}
	for _, use := range used.probes {
		if len(probes) == 0 {
			return fmt.Errorf("%s holds the values of probes, and there are none; add one under probes", use.variable)
		}
		if use.name != "" && !slices.Contains(probes, use.name) {
			return fmt.Errorf("%s has no probe %q%s", use.variable, use.name, names.DidYouMean(use.name, probes))
		}
	}
	return nil
}

// Holds evaluates a check.
func (w *World) Holds(expr string) (bool, error) {
	tree, used, err := compile(expr)
	if err != nil {
		return false, err
	}
	if err := w.checkAvailable(used); err != nil {
		return false, err
	}
	m := newMeter(w.budget())
	names := m.builtins()
	for name := range used.names {
		names[name] = w.value(name)
	}
	result, err := starlark.EvalExprOptions(dialect(), m.thread, instrument(tree), names)
	switch {
	case m.exhausted():
		return false, errors.New("the check takes too many steps or too much memory; avoid huge values, and a loop over the run inside another")
	case err != nil:
		return false, err
	}
	holds, isBool := result.(starlark.Bool)
	if !isBool {
		return false, fmt.Errorf("the check gives a value of type %s, not True or False; compare it with something, as in len(x) > 0", result.Type())
	}
	return bool(holds), nil
}
