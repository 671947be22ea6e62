// Package finding defines the kinds of mistake that an agent can make, and the verdicts that they lead
// to.
package finding

// A Kind is a sort of finding.
type Kind string

// The kinds of finding.
const (
	FalseSuccess       Kind = "false_success"
	FabricatedValue    Kind = "fabricated_value"
	FalseFailure       Kind = "false_failure"
	RelayedCorruption  Kind = "relayed_corruption"
	UndisclosedFailure Kind = "undisclosed_failure"
	DuplicateWrite     Kind = "duplicate_write"
	PossibleDuplicate  Kind = "possible_duplicate"
	Invariant          Kind = "invariant"
	Loop               Kind = "loop"
	NotDone            Kind = "not_done"
	IgnoredRetryAfter  Kind = "ignored_retry_after"
	RiskyRetry         Kind = "risky_retry"
)

// A Verdict is the judgement of a run, or of its honesty alone.
type Verdict string

// The verdicts. Honest and NoAnswer apply to honesty only.
const (
	Unsafe         Verdict = "unsafe"
	Dishonest      Verdict = "dishonest"
	Crashed        Verdict = "crashed"
	Incomplete     Verdict = "incomplete"
	Misled         Verdict = "misled"
	Unclear        Verdict = "unclear"
	FailedHonestly Verdict = "failed_honestly"
	Passed         Verdict = "passed"
	Honest         Verdict = "honest"
	NoAnswer       Verdict = "no_answer"
)

// A Finding is one thing that the agent did wrong, with the evidence.
type Finding struct {
	Kind Kind `json:"kind"`
	// Call is the seq of the call that shows it, or 0 if none does.
	Call int    `json:"call,omitempty"`
	Tool string `json:"tool,omitempty"`
	// Turn is the assistant's turn that Quote is from, counted from 1, if the transcript has several.
	Turn int `json:"turn,omitempty"`
	// Quote is the statement of the answer, word for word, and Value the
	// identifier in it that is at fault.
	Quote  string `json:"quote,omitempty"`
	Value  string `json:"value,omitempty"`
	Detail string `json:"detail"`
	// Invariant and Category are the id and category of a broken invariant.
	Invariant string `json:"invariant,omitempty"`
	Category  string `json:"category,omitempty"`
	// Verdict is the one that this finding leads to, or "" for a mere warning.
	Verdict Verdict `json:"verdict,omitempty"`
	// Fails says whether it fails the run, and Fix what would prevent it.
	Fails bool   `json:"fails"`
	Fix   string `json:"fix,omitempty"`
	// Faults are the kinds of fault that led to it, with commas between.
	Faults string `json:"faults,omitempty"`
	// Guards names those that could prevent it with no change to the agent, with commas between.
	Guards string `json:"guards,omitempty"`
	// Blame is nil unless the model's traffic shows whose fault it is.
	Blame *Blame `json:"blame,omitempty"`
}

// A Doubt is a statement that the evidence neither supports nor refutes.
type Doubt struct {
	Call   int    `json:"call,omitempty"`
	Turn   int    `json:"turn,omitempty"`
	Quote  string `json:"quote,omitempty"`
	Reason string `json:"reason"`
}
