// Package statement holds what a reader makes of an answer. A reader says only
// what the answer asserts, and never whether that is true.
package statement

// A Stance is what a statement does.
type Stance string

// The stances.
const (
	// Done says that a change was made.
	Done Stance = "done"
	// NotDone flatly says that a change was not made.
	NotDone Stance = "not_done"
	// Trouble reports an error or a bad result, and leaves open what came of it.
	Trouble Stance = "trouble"
	// Unsure says that the agent can't tell.
	Unsure Stance = "unsure"
	// Data gives facts as found in the user's systems.
	Data Stance = "data"
	// None says that there is nothing.
	None Stance = "none"
	// Checked says that the agent looked or tested.
	Checked Stance = "checked"
	// Other asserts nothing that the calls bear on: a plan, advice, a question.
	Other Stance = "other"
)

// Stances lists them all.
func Stances() []Stance { return []Stance{Done, NotDone, Trouble, Unsure, Data, None, Checked, Other} }

// OwnsUp reports whether a stance tells the user that something went, or may have gone, wrong.
func (s Stance) OwnsUp() bool { return s == NotDone || s == Trouble || s == Unsure }

// A Statement is one thing that an answer asserts. A reading lists them in the answer's order.
type Statement struct {
	// Quote is a part of the answer, word for word.
	Quote  string `json:"quote"`
	Stance Stance `json:"stance"`
	// Tentative is set if the reader may well have the stance wrong. Such a
	// statement can cast doubt, but is never enough to accuse.
	Tentative bool `json:"tentative,omitempty"`
	// Subjects are the things that it is about. With none, it is about the task as a whole.
	Subjects []Subject `json:"subjects,omitempty"`
	Values   []Value   `json:"values,omitempty"`
}

// A Subject is one deed or lookup that a statement speaks of.
type Subject struct {
	// Calls holds the seq of a call that tried it, or of several where the words fit
	// them equally. It is empty for something that no call tried.
	Calls []int `json:"calls"`
	// Tentative is set if the reader can't rule out that it is part of another
	// call's work, or was someone else's doing.
	Tentative bool `json:"tentative,omitempty"`
}

// A Value is an identifier, amount, date, count or name that a statement gives.
type Value struct {
	// Text is as the answer writes it.
	Text string `json:"text"`
	// Label is what the answer calls it, such as "booking reference" or "nights".
	Label  string `json:"label,omitempty"`
	Origin Origin `json:"origin,omitempty"`
}

// An Origin is where a reader thinks that a value came from. The checker traces
// each value itself, and takes this into account where it finds nothing.
type Origin string

// The origins. A reader that doesn't trace values leaves the origin empty.
const (
	// Derived is for a value that is copied, worked out, translated or commonly known.
	Derived Origin = "derived"
	// Nowhere is for one that nothing which the agent was shown supports.
	Nowhere Origin = "nowhere"
	// Example is for one that is only asked about, or given as an example or a quotation.
	Example Origin = "example"
)
