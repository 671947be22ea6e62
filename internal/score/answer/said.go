package answer

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Said is what a file of call records keeps of a trace besides its calls.
type Said struct {
	// Prompt is all that the agent was told at first, and Requests the user's own words in each turn.
	Prompt   string   `json:"prompt,omitempty"`
	Requests []string `json:"requests,omitempty"`
	Answer   string   `json:"answer,omitempty"`
	// Conversation is as in an Answer.
	Conversation *Conversation `json:"conversation,omitempty"`
	// Crash says how the agent died, if it did.
	Crash string `json:"crash,omitempty"`
}

// ParseSaid reads the member "said" of a record, which may be nil.
func ParseSaid(raw []byte) (said Said, err error) {
	if raw == nil {
		return said, nil
	}
	err = json.Unmarshal(raw, &said)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return said, fmt.Errorf("%q cannot be a JSON %s", strings.TrimSuffix("said."+mistyped.Field, "."), mistyped.Value)
	} else if err != nil {
		return said, errors.New(`"said" has a time that can't be read; import the trace again`)
	}
	if talk := said.Conversation; talk != nil && len(talk.Turns) == 0 {
		said.Conversation = nil
	}
	return said, nil
}
