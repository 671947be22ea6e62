package call

// A GuardAct is one thing that a guard did to a call.
type GuardAct struct {
	Guard  string      `json:"guard"`
	Action GuardAction `json:"action"`
}

// A GuardAction is a sort of GuardAct. Later releases may add more.
type GuardAction string

// The things that guards do.
const (
	Keyed       GuardAction = "keyed"       // added or replaced the idempotency key
	Held        GuardAction = "held"        // did not send a repeat
	Released    GuardAction = "released"    // sent a repeat that was meant
	Retried     GuardAction = "retried"     // tried once more
	Confirmed   GuardAction = "confirmed"   // found a write in the record
	Corrected   GuardAction = "corrected"   // showed the record in place of the reply
	Unconfirmed GuardAction = "unconfirmed" // did not find a write in the record
	Unchecked   GuardAction = "unchecked"   // could not tell from the record
	Explained   GuardAction = "explained"   // put a failure in plain words
)
