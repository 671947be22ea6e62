package answer

import (
	"strings"
	"time"
)

// A Conversation is the course of a transcript: who said what, after which calls.
type Conversation struct {
	// Turns ends with the one whose text is the answer.
	Turns []Turn `json:"turns"`
	// Calls names the tool of each call, as the agent knows it, or has "" where the transcript doesn't.
	Calls []string `json:"calls,omitempty"`
	// Start and End are the transcript's first and last times, if it has any.
	Start time.Time `json:"start,omitzero"`
	End   time.Time `json:"end,omitzero"`
}

// A Turn is the assistant's last words before the user spoke again, or the transcript ended.
type Turn struct {
	// Told is what the user said since the turn before. That of the first turn is the answer's Prompt.
	Told string `json:"told,omitempty"`
	// Text is empty if the assistant only acted.
	Text string `json:"text"`
	// CallsBefore counts the conversation's calls that came before the words, and At is their time.
	CallsBefore int       `json:"calls_before"`
	At          time.Time `json:"at,omitzero"`
	// Unfinished is set if a call, an error or a broken line followed the words.
	Unfinished bool `json:"unfinished,omitempty"`
	// Recorded is set where toolfault led the conversation: the number of the ledger's last call at the words.
	Recorded *int `json:"recorded,omitempty"`
	// Unknown is set, in such a conversation, if Text is JSON in which the words weren't found.
	Unknown bool `json:"unknown,omitempty"`
}

// ToldAfter returns what the user said after the turn at an index, as it continues a prompt.
func (c *Conversation) ToldAfter(index int) string {
	if c == nil {
		return ""
	}
	var told strings.Builder
	for _, turn := range c.Turns[min(index+1, len(c.Turns)):] {
		told.WriteString(turn.Addition())
	}
	return told.String()
}

// Addition is what the turn adds to the prompt.
func (t Turn) Addition() string {
	if t.Told == "" {
		return ""
	}
	return "\n\n" + t.Told
}

// Texts points to all the words of a conversation, which may be nil, for redacting them.
func (c *Conversation) Texts() (texts []*string) {
	if c == nil {
		return nil
	}
	for i := range c.Turns {
		texts = append(texts, &c.Turns[i].Told, &c.Turns[i].Text)
	}
	return texts
}
