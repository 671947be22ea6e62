package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Problem is one mistake in a config file.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"` // counted from 1
	Message string `json:"message"`
}

func (p Problem) String() string { return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message) }

// Problems is the error for a file's mistakes: all of them, in line order.
type Problems []Problem

// Error lists the first hundred problems.
func (ps Problems) Error() string {
	const shown = 100
	var lines []string
	for _, p := range ps[:min(len(ps), shown)] {
		lines = append(lines, p.String())
	}
	if len(ps) > shown {
		lines = append(lines, fmt.Sprintf("and %d more", len(ps)-shown))
	}
	return strings.Join(lines, "\n")
}

// A report collects the problems of one file.
type report struct {
	file     string
	problems Problems
	// lenient turns problems with unknown or unused keys into warnings.
	lenient  bool
	warnings Problems
}

// ignorable runs a check whose problems are only warnings in a lenient report. It returns whether the
// report is lenient.
func (r *report) ignorable(check func()) bool {
	before := len(r.problems)
	check()
	if r.lenient {
		r.problems, r.warnings = r.problems[:before], append(r.warnings, r.problems[before:]...)
	}
	return r.lenient
}

func (r *report) add(line int, format string, args ...any) {
	r.problems = append(r.problems, Problem{File: r.file, Line: line, Message: fmt.Sprintf(format, args...)})
}

// err returns the problems, or nil. A mistake is listed once, however many YAML aliases lead to it.
func (r *report) err() error {
	var distinct Problems
	seen := map[Problem]bool{}
	for _, p := range r.problems {
		if !seen[p] {
			seen[p] = true
			distinct = append(distinct, p)
		}
	}
	if distinct == nil {
		return nil
	}
	slices.SortStableFunc(distinct, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return distinct
}
