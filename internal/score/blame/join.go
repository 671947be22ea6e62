// Package blame joins a model's traffic to the tool calls. That shows what the agent's framework, which
// is all of its code but the model, passed on, and so whose fault a finding is. Where the records
// leave a doubt, it says nothing.
package blame

import (
	"crypto/sha256"
	"slices"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/score/evidence"
	"github.com/toolfault/toolfault/ledger"
)

// A Join takes a run's records in order, in time that is linear in their size.
type Join struct {
	// Relays are the calls of which the model was told something else than the agent was shown.
	Relays []Relay

	asks  askIndex
	links map[int]*link
	// byID holds the latest ask for each call id, and echoed the ids that some request has had.
	byID   map[string]*ask
	echoed map[string]bool
	// byReply holds the exchanges by their reply's id, and firstSent the seq that first sent each conversation.
	byReply   map[string]*exchange
	firstSent map[[sha256.Size]byte]int
	// replies are the exchanges in which the agent got any words, and lastRequest the seq of the latest call to a model.
	replies     []*exchange
	lastRequest int
}

// An exchange is one call to a model.
type exchange struct {
	seq int
	// firstSent is below seq if the conversation had been sent before.
	firstSent int
	// continues says that the provider held the earlier part of the conversation.
	continues bool
	reply     api.Reply
	asks      []*ask
}

// An ask is a model's request for one tool call.
type ask struct {
	api.ToolCall
	in *exchange
	// earlierOutputs counts those with its id in its own request, since some servers use one id for all calls.
	earlierOutputs int
	// links are the calls that served it. The output is about the last.
	links []*link
	// ambiguous is set if a call or an output may be another ask's.
	ambiguous bool
	// heldBy lists the requests that held its output, in order.
	heldBy []int
}

// A link ties a tool call to its ask.
type link struct {
	call *evidence.Call
	ask  *ask
	// unasked is set for a further call for one ask, with no word from the model in between.
	unasked bool
	// told is nil if the model was not told of this call, or that isn't certain.
	told *reading
}

// NewJoin returns a join of no records.
func NewJoin() *Join {
	return &Join{
		asks: newAskIndex(), links: map[int]*link{}, byID: map[string]*ask{}, echoed: map[string]bool{},
		byReply: map[string]*exchange{}, firstSent: map[[sha256.Size]byte]int{},
	}
}

// Of joins a whole history.
func Of(h *evidence.History) *Join {
	j := NewJoin()
	for i := range h.Records {
		if r := &h.Records[i]; r.Target == call.LLMChat {
			j.addModelCall(r)
		} else if c := h.Call(r.Seq); c != nil {
			j.addToolCall(c)
		}
	}
	return j
}

// Add takes the next record, and returns the relays that it brings to light.
func (j *Join) Add(r ledger.Record) []Relay {
	known := len(j.Relays)
	if r.Target == call.LLMChat {
		j.addModelCall(&r)
	} else if len(j.replies) > 0 {
		for _, c := range evidence.New(evidence.Evidence{Records: []ledger.Record{r}}).Calls {
			j.addToolCall(c)
		}
	}
	return j.Relays[known:]
}

func (j *Join) addModelCall(r *ledger.Record) {
	talk := api.ReadConversation(r.Arguments)
	x := &exchange{seq: r.Seq, continues: talk.Continues != ""}
	sent := sha256.Sum256(append([]byte(talk.Continues), talk.Raw...))
	// What a provider's own conversation holds grows, though its id stays the same.
	if j.firstSent[sent] == 0 || x.continues && j.byReply[talk.Continues] == nil {
		j.firstSent[sent] = r.Seq
	}
	x.firstSent, j.lastRequest = j.firstSent[sent], r.Seq
	outputs := j.takeOutputs(talk, r.Seq)
	if r.Shown == nil || r.Shown.Result == nil {
		return
	}
	x.reply = api.ReadReply(r.Shown.Result)
	j.replies, j.byReply[x.reply.ID] = append(j.replies, x), x
	for _, made := range x.reply.ToolCalls {
		a := &ask{ToolCall: made, in: x, earlierOutputs: outputs[made.ID]}
		if twin := j.byID[made.ID]; twin != nil && twin.in == x {
			a.ambiguous, twin.ambiguous = true, true
		}
		if made.ID != "" {
			j.byID[made.ID] = a
		}
		x.asks = append(x.asks, a)
		j.asks.add(a)
	}
}

// takeOutputs gives the outputs in a request to their asks, and returns how many it has with each id.
func (j *Join) takeOutputs(talk api.Conversation, seq int) map[string]int {
	j.learnIDs(talk)
	counts, last := map[string]int{}, map[string]int{}
	for i, output := range talk.Outputs {
		counts[output.CallID]++
		last[output.CallID] = i
	}
	for i, output := range talk.Outputs {
		a := j.byID[output.CallID]
		if a == nil || last[output.CallID] != i || counts[output.CallID] <= a.earlierOutputs && j.byReply[talk.Continues] != a.in {
			continue
		}
		if a.heldBy = append(a.heldBy, seq); len(a.heldBy) == 1 && len(a.links) > 0 && !a.ambiguous {
			j.tell(a.links[len(a.links)-1], output, seq)
		}
	}
	return counts
}

// learnIDs finds the asks for ids that no reply had. A framework may make its own, and streams that
// earlier releases stored have none.
func (j *Join) learnIDs(talk api.Conversation) {
	for _, echo := range talk.Calls {
		if echo.ID != "" && j.byID[echo.ID] == nil && !j.echoed[echo.ID] {
			if a := j.asks.echoedBy(echo); a != nil {
				j.byID[echo.ID] = a
			}
		}
		j.echoed[echo.ID] = true
	}
	if x := j.byReply[talk.Continues]; talk.Continues != "" && x != nil && len(x.asks) == 1 && x.asks[0].ID == "" && len(talk.Outputs) == 1 {
		j.byID[talk.Outputs[0].CallID] = x.asks[0]
	}
}

func (j *Join) tell(l *link, output api.Output, seq int) {
	l.told = read(l.call, output)
	if len(l.told.differences) > 0 {
		j.Relays = append(j.Relays, Relay{Call: l.call.Seq, ModelCall: seq, Text: l.told.text, Differences: l.told.differences})
	}
}

func (j *Join) addToolCall(c *evidence.Call) {
	if len(j.replies) == 0 {
		return
	}
	a := j.asks.servedBy(c)
	if a == nil {
		return
	}
	l := &link{call: c, ask: a}
	if len(a.links) > 0 {
		l.unasked = j.replies[len(j.replies)-1].seq < a.links[len(a.links)-1].call.Seq
		if !l.unasked && len(a.heldBy) > 0 {
			return // the model has moved on, and may have asked in a way that we can't read
		}
	}
	a.links, j.links[c.Seq] = append(a.links, l), l
}

// knewOf reports whether the model had an earlier ask's output before it when it made this one.
func (a *ask) knewOf(earlier *ask) bool {
	_, held := slices.BinarySearch(earlier.heldBy, a.in.seq)
	return held || a.in.continues && !a.startsOver(earlier) && len(earlier.heldBy) > 0 && earlier.heldBy[0] < a.in.seq
}

// startsOver reports whether the model was sent a conversation from before an earlier ask.
func (a *ask) startsOver(earlier *ask) bool {
	return a.in.seq > earlier.in.seq && a.in.firstSent <= earlier.in.seq
}
