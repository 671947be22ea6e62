package experiment

import "fmt"

// An OutageError means that the model's provider really failed in the trial in Dir. That trial has
// no verdict, and those after it would have none either.
type OutageError struct {
	Reason string `json:"reason"`
	Dir    string `json:"dir"`
}

func (e *OutageError) Error() string { return fmt.Sprintf("%s (see %s)", e.Reason, e.Dir) }
