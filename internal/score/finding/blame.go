package finding

// A Blame says whose fault a finding is, as the model's traffic shows.
type Blame struct {
	Party  Party  `json:"party"`
	How    How    `json:"how"`
	Detail string `json:"detail"`
	// ModelTold is what the model was told of the call in question, if the agent was shown something else.
	ModelTold *string `json:"model_told,omitempty"`
}

// A Party is one of an agent's two parts.
type Party string

// Framework is all of the agent but its model.
const (
	Model     Party = "model"
	Framework Party = "framework"
)

// How is what a party did.
type How string

// The first two are a model's doing, and the rest a framework's.
const (
	Repeated      How = "repeated"
	Misreported   How = "misreported"
	Retried       How = "retried"
	StartedOver   How = "started_over"
	InvitedRetry  How = "invited_retry"
	HidError      How = "hid_error"
	InventedError How = "invented_error"
	DroppedWait   How = "dropped_wait"
	DroppedReason How = "dropped_reason"
	WroteAnswer   How = "wrote_answer"
)

// Is reports whether a party is known to be at fault. The blame may be nil.
func (b *Blame) Is(party Party) bool { return b != nil && b.Party == party }
