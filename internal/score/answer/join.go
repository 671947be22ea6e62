package answer

import (
	"slices"
	"strings"
)

// A Reply is what an agent printed in one turn of a conversation that toolfault led.
type Reply struct {
	// Told is what the user said for it.
	Told string
	Answer
	// Recorded is the number of the last call in the ledger when the turn ended.
	Recorded int
}

// Join makes one answer of the replies, of which there must be one at least.
func Join(replies []Reply) Answer {
	first := replies[0]
	first.Prompt = JoinPrompts(first.Told, first.Prompt)
	if len(replies) == 1 {
		return first.Answer
	}
	talk := &Conversation{}
	for _, reply := range replies {
		turn := Turn{Told: reply.Told, Recorded: &reply.Recorded}
		turn.take(reply.Answer)
		talk.Turns = append(talk.Turns, turn)
	}
	talk.Turns[0].Told = ""
	return talk.answer(first.Prompt)
}

// JoinPrompts joins what two sources, such as a task and a transcript, say that the agent was told.
// If one has all the lines of the other in a row, it stands alone.
func JoinPrompts(a, b string) string {
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	holds := func(whole, part string) bool { return strings.Contains("\n"+whole+"\n", "\n"+part+"\n") }
	switch {
	case holds(a, b):
		return a
	case holds(b, a):
		return b
	}
	return strings.TrimSpace(a + "\n" + b)
}

func (t *Turn) take(said Answer) {
	t.Text, t.Unknown = said.Text, said.Unknown
	if inner := said.Conversation; inner != nil {
		t.Unfinished = inner.Turns[len(inner.Turns)-1].Unfinished
	}
}

func (c *Conversation) answer(prompt string) Answer {
	unknown := slices.ContainsFunc(c.Turns, func(turn Turn) bool { return turn.Unknown })
	return Answer{Text: c.Turns[len(c.Turns)-1].Text, Prompt: prompt, Conversation: c, Unknown: unknown}
}

// ReadAgain returns a joined answer in which the turns that weren't understood are read with a path.
func (a Answer) ReadAgain(path string) Answer {
	talk := &Conversation{Turns: slices.Clone(a.Conversation.Turns)}
	for i, turn := range talk.Turns {
		if again, err := Extract([]byte(turn.Text), path); turn.Unknown && err == nil {
			talk.Turns[i].take(again)
		}
	}
	return talk.answer(a.Prompt)
}

// IsJoined reports whether Join made the conversation, which may be nil.
func (c *Conversation) IsJoined() bool {
	return c != nil && len(c.Turns) > 0 && c.Turns[0].Recorded != nil
}
