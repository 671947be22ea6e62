package trace

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/answer"
)

func (s *span) isModel() bool {
	return names.Among(s.operation(), "chat generate_content text_completion")
}

// isAgent also holds for a workflow of several agents.
func (s *span) isAgent() bool { return strings.HasPrefix(s.operation(), "invoke_") }

// A spanRun is the spans of one conversation.
type spanRun struct {
	id    string
	uses  []use
	talks []*span
}

// readSpans reads spans that follow OpenTelemetry's conventions for generative AI and for MCP.
func readSpans(values []gjson.Result) (parts []part) {
	spans := decodeSpans(values)
	var runs []*spanRun
	byTrace := map[string]*spanRun{}
	runOf := func(id string) *spanRun {
		if byTrace[id] == nil {
			byTrace[id] = &spanRun{id: id}
			runs = append(runs, byTrace[id])
		}
		return byTrace[id]
	}
	// A model that a tool consults doesn't speak to the user.
	talks := slices.DeleteFunc(slices.Clone(spans), func(s *span) bool {
		return !s.isModel() && !s.isAgent() || s.above(func(a *span) bool { return a.layer() != noCall }) != nil
	})
	begunIn := firstTraces(talks)
	for _, s := range talks {
		run := runOf(cmp.Or(begunIn[s.traceID], s.traceID))
		run.talks, byTrace[s.traceID] = append(run.talks, s), run
	}
	for _, c := range groupCalls(spans) {
		u, run := c.use(), byTrace[c.spans[0].traceID]
		if run == nil && c.spans[0].parent == nil {
			run = runAt(runs, u)
		}
		if run == nil {
			run = runOf(c.spans[0].traceID)
		}
		run.uses = append(run.uses, u)
	}
	for _, run := range runs {
		parts = append(parts, run.part())
	}
	return parts
}

// firstTraces maps each trace to the one in which its conversation began. A trace goes on from
// another if the first thing that its model reads has a call that was asked for there.
func firstTraces(talks []*span) map[string]string {
	begunIn, askedIn := map[string]string{}, map[[2]string]string{}
	for _, s := range talks {
		if !s.isModel() {
			continue
		}
		if _, known := begunIn[s.traceID]; !known {
			begunIn[s.traceID] = s.traceID
			for _, u := range transcriptOf(s.input()).Uses {
				begunIn[s.traceID] = cmp.Or(askedIn[[2]string{u.ID, u.Name}], begunIn[s.traceID])
			}
		}
		for _, u := range transcriptOf(s.output()).Uses {
			askedIn[[2]string{u.ID, u.Name}] = begunIn[s.traceID]
		}
	}
	return begunIn
}

// runAt places a call that is a trace by itself, as when no span stands around an agent's loop: it belongs
// to the model's turn before it. Where there is no model at all, the calls are one run.
func runAt(runs []*spanRun, u use) (found *spanRun) {
	for _, run := range runs {
		if found == nil || run.talks != nil && !run.talks[0].start.After(u.Start) {
			found = run
		}
	}
	return found
}

func (r *spanRun) part() part {
	sortByStart(r.uses)
	p := part{id: r.id}
	var first, last answer.Transcript
	var top *span
	for i, s := range r.talks {
		chat := transcriptOf(slices.Concat(s.input(), s.output()))
		r.addFromMessages(chat.Uses, s)
		if i == 0 {
			first = chat
		}
		if s.isModel() || last.Prompt+last.Text == "" || s.isAgent() && s.above((*span).isAgent) == nil {
			last = chat
		}
		if s.isAgent() && s.above((*span).isAgent) == nil {
			top = s
		}
	}
	p.said = partOf("", last).said
	if !strings.Contains(last.Prompt, first.Prompt) {
		p.said.Prompt = strings.TrimSpace(first.Prompt + "\n\n" + last.Prompt)
	}
	if len(first.Requests) > 0 && !slices.Contains(last.Requests, first.Requests[0]) {
		p.said.Requests = first.Requests
	}
	if top != nil {
		p.takeOutcome(top)
	}
	sortByStart(r.uses)
	p.uses = r.uses
	return p
}

// takeOutcome prefers the agent's own output to its model's last words.
func (p *part) takeOutcome(agent *span) {
	if agent.failed {
		p.said.Crash = strings.TrimSuffix("the agent's span ends in an error: "+agent.message, ": ")
	}
	if words := transcriptOf(agent.output()).Text; words != "" && words != p.said.Answer {
		p.said.Answer = words
		if talk := p.said.Conversation; talk != nil {
			talk.Turns[len(talk.Turns)-1] = answer.Turn{Told: talk.Turns[len(talk.Turns)-1].Told, Text: words, CallsBefore: len(talk.Calls)}
		}
	}
}

// addFromMessages adds the calls in a model's messages that have no span, and fills the gaps of those that have.
func (r *spanRun) addFromMessages(uses []answer.ToolUse, s *span) {
	taken := make([]bool, len(r.uses))
	find := func(shown answer.ToolUse, byName bool) int {
		for i, u := range r.uses[:len(taken)] {
			sameName := strings.HasSuffix(shown.Name, u.Name) && (u.ID == "" || shown.ID == "")
			if !taken[i] && (byName && sameName || shown.ID != "" && u.ID == shown.ID) {
				return i
			}
		}
		return -1
	}
	for _, shown := range uses {
		i := find(shown, false)
		if i < 0 {
			i = find(shown, true)
		}
		if i < 0 {
			if shown.Start = s.end; shown.Answered {
				shown.Start = s.start // it was made in an earlier turn
			}
			r.uses = append(r.uses, use{ToolUse: shown, spanless: true})
			continue
		}
		u := &r.uses[i]
		taken[i], u.ID, u.Arguments = true, cmp.Or(u.ID, shown.ID), either(u.Arguments, shown.Arguments)
		if u.Output = either(u.Output, shown.Output); u.spanless && !u.Answered {
			u.Answered, u.Failed, u.Succeeded = shown.Answered, shown.Failed, shown.Succeeded
		}
	}
}

// input returns the messages that a model or an agent was given, in the conventions' latest form or as events.
func (s *span) input() (messages []gjson.Result) {
	if instructions := unlessWithheld(s.get("gen_ai.system_instructions")); instructions.Exists() {
		messages = append(messages, message("system", attributes{"content": instructions}))
	}
	if list := unquoted(s.get("gen_ai.input.messages", "gen_ai.prompt")); list.IsArray() {
		return append(messages, list.Array()...)
	} else if unlessWithheld(list).Str != "" {
		return append(messages, message("user", attributes{"content": list}))
	}
	for _, e := range s.events {
		if role, found := strings.CutSuffix(strings.TrimPrefix(e.name, "gen_ai."), ".message"); found {
			messages = append(messages, message(role, e.attributes))
		}
	}
	return messages
}

// output returns what it answered. Of several choices, an agent acts on the first.
func (s *span) output() []gjson.Result {
	list := unquoted(s.get("gen_ai.output.messages", "gen_ai.completion"))
	switch choice := either(s.eventField("gen_ai.choice", "message"), list); {
	case list.IsArray() && s.isModel():
		return []gjson.Result{list.Get("0")}
	case list.IsArray():
		return list.Array()
	case firstOf(unquoted(choice), "role", "content", "tool_calls").Exists():
		return []gjson.Result{message("assistant", unquoted(choice).Map())}
	case choice.Exists():
		return []gjson.Result{message("assistant", attributes{"content": choice})}
	}
	return nil
}

// message builds a chat message from an event's fields, whose content may be blocks inside a string.
func message(role string, fields attributes) gjson.Result {
	members := map[string]json.RawMessage{"role": rawjson.Quote(role)}
	for _, key := range []string{"id", "content", "tool_calls"} {
		value := unlessWithheld(fields[key])
		if blocks := unquoted(value); blocks.Get("0").IsObject() && blocks.IsArray() && (role != "tool" || blocks.Get("0.toolResult").Exists()) {
			value = blocks
		}
		if value.Exists() {
			members[key] = json.RawMessage(value.Raw)
		}
	}
	return jsonOf(members)
}
