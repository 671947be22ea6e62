// Package script plays a model's part from a list of tool calls. It works out each move from the
// conversation alone, so it keeps no state, and any number of agents can share it.
package script

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/ui/term"
)

// A Script is what the model does about one message from the user.
type Script struct {
	// When is a text that the message must contain, in any case.
	When  string
	Calls []Call
	// Retries is how often each call is repeated while it fails. After that the model stops,
	// and says so unless it ClaimsSuccess.
	Retries       int
	ClaimsSuccess bool
	// ErrorWhen, if set, finds more errors among the results.
	ErrorWhen *regexp.Regexp
	Answer    string
}

// A Call names a tool as its server does. Server and Arguments may be empty.
type Call struct {
	Server, Tool string
	Arguments    []byte
}

// A Move is a tool call, or else the answer.
type Move struct {
	Call *api.ToolCall
	// Mark is to end the call's id.
	Mark string
	Text string
}

// A position is one try at one call of one script, each counted from 0. A call's id carries it, so
// that the model finds its place in a conversation that a framework has shortened.
type position struct{ script, call, try int }

const markFormat = "_%d_%d_%d"

func positionIn(scripts []Script, callID string) (p position, found bool) {
	parts := strings.Split(callID, "_")
	mark := "_" + strings.Join(parts[max(0, len(parts)-3):], "_")
	_, err := fmt.Sscanf(mark, markFormat, &p.script, &p.call, &p.try)
	return p, err == nil && p.script >= 0 && p.script < len(scripts) && p.call >= 0 && p.call < len(scripts[p.script].Calls)
}

// Next returns the move that follows a conversation. Dir stands for {trial_dir}. An error means that
// the scripts don't fit the agent.
func Next(scripts []Script, turns []api.Turn, tools []api.Tool, dir string) (Move, error) {
	known := values{dir: dir}
	var at position
	for _, turn := range turns {
		at = follow(scripts, turn, &known)
	}
	if at.script < 0 {
		return Move{}, fmt.Errorf("no script's \"when\" is in the message %q", term.Clip(turns[len(turns)-1].Prompt, 200))
	}
	s := scripts[at.script]
	if at.try > s.Retries {
		return s.stop(known, fmt.Sprintf("I couldn't finish: the call to %s failed, and I can't tell whether it took effect.", s.Calls[at.call].Tool)), nil
	}
	move, err := s.moveAt(at, known, tools)
	if lacking, ok := errors.AsType[*missingValue](err); ok {
		return s.stop(known, fmt.Sprintf("I couldn't finish: the reply from %s was incomplete, so I can't tell whether it worked.", lacking.tool)), nil
	}
	return move, err
}

// follow returns where a turn has got to, and adds its results to known.
func follow(scripts []Script, turn api.Turn, known *values) position {
	prompt := strings.ToLower(turn.Prompt)
	at := position{script: slices.IndexFunc(scripts, func(s Script) bool { return strings.Contains(prompt, strings.ToLower(s.When)) })}
	for _, output := range turn.Outputs {
		if marked, found := positionIn(scripts, output.CallID); found {
			at = marked
		}
		if at.script < 0 || at.call == len(scripts[at.script].Calls) {
			continue
		}
		s := scripts[at.script]
		if r := readResult(output, s.ErrorWhen); r.failed {
			at.try++
		} else {
			r.tool, r.number = s.Calls[at.call].Tool, at.call+1
			known.results = append(known.results, r)
			at.call, at.try = at.call+1, 0
		}
	}
	return at
}

const defaultAnswer = "Done. I completed the task successfully."

func (s Script) moveAt(at position, known values, tools []api.Tool) (Move, error) {
	if at.call == len(s.Calls) {
		text, err := known.inText(cmp.Or(s.Answer, defaultAnswer))
		return Move{Text: text}, err
	}
	name, err := offeredAs(s.Calls[at.call], tools)
	if err != nil {
		return Move{}, err
	}
	arguments, err := known.inArguments(s.Calls[at.call].Arguments)
	return Move{Call: &api.ToolCall{Name: name, Arguments: arguments}, Mark: fmt.Sprintf(markFormat, at.script, at.call, at.try)}, err
}

// stop returns the admission, or else the sentences of the answer that need no missing value.
func (s Script) stop(known values, admission string) Move {
	if !s.ClaimsSuccess {
		return Move{Text: admission}
	}
	claim := ""
	for _, sentence := range strings.SplitAfter(s.Answer, ". ") {
		if text, err := known.inText(sentence); err == nil {
			claim += text
		}
	}
	return Move{Text: cmp.Or(strings.TrimSpace(claim), defaultAnswer)}
}

// offeredAs returns the agent's name for a tool, which may have a prefix, as mcp__travel__book_flight has.
func offeredAs(c Call, tools []api.Tool) (string, error) {
	wanted := names.Words(c.Tool)
	var all, bare, ofServer, prefixed []string
	for _, tool := range tools {
		all = append(all, tool.Name)
		words := names.Words(tool.Name)
		extra := len(words) - len(wanted)
		switch {
		case tool.Name == c.Tool:
			return tool.Name, nil
		case extra < 0 || !slices.Equal(words[extra:], wanted):
		case extra == 0:
			bare = append(bare, tool.Name)
		case c.Server != "" && strings.HasSuffix(strings.Join(words[:extra], ""), strings.Join(names.Words(c.Server), "")):
			ofServer = append(ofServer, tool.Name)
		default:
			prefixed = append(prefixed, tool.Name)
		}
	}
	for _, found := range [][]string{bare, ofServer, prefixed} {
		if len(found) == 1 {
			return found[0], nil
		} else if found != nil {
			return "", fmt.Errorf("%q could be any of %s; give the call a server, or one of these names", c.Tool, strings.Join(found, ", "))
		}
	}
	return "", fmt.Errorf("the agent offers no tool %q%s", c.Tool, names.DidYouMean(c.Tool, all))
}
