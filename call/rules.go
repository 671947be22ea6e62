package call

import "regexp"

// Rules are what a config says about the calls of one tool. They outrank what
// toolfault would guess from names, arguments and replies. Unset fields say nothing.
type Rules struct {
	// Write and Idempotent hold for every call that no pattern picks.
	Write      *bool `json:"write,omitempty"`
	Idempotent *bool `json:"idempotent,omitempty"`
	// WriteWhen and ReadWhen pick calls by their arguments, in that order.
	WriteWhen []Pattern `json:"write_when,omitempty"`
	ReadWhen  []Pattern `json:"read_when,omitempty"`
	// Identity holds gjson paths into the arguments. Two writes are the same
	// write exactly when they agree at all of them.
	Identity []string `json:"identity,omitempty"`
	// TimeoutWhen, ErrorWhen and SuccessWhen pick replies, in that order. Their
	// effects are Unknown, Failed and Committed.
	TimeoutWhen []Pattern `json:"timeout_when,omitempty"`
	ErrorWhen   []Pattern `json:"error_when,omitempty"`
	SuccessWhen []Pattern `json:"success_when,omitempty"`
}

// A Pattern maps gjson paths to expressions, all of which must match the value
// at their path. The empty path stands for the whole text.
type Pattern map[string]*regexp.Regexp
