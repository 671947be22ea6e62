package answer

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/timestamp"
)

// A transcript follows a conversation, and keeps the assistant's last words of each turn.
type transcript struct {
	Conversation
	// recognised is set once a value has had a shape that only a transcript has, and
	// fromCLI once it was a shape that only a known CLI agent prints.
	recognised, fromCLI bool
	// strays counts the values that had no known shape.
	strays int
	// strangeSpeaker is set once there were words in a role that we don't know, which may be the agent's.
	strangeSpeaker bool
	// now is the time of the value that is being read, if it has one.
	now time.Time

	// turn is the one under way, told what the user said for it, and text its words so far.
	turn Turn
	told []string
	text strings.Builder
	// acted is set once the assistant has done anything in the turn, and turnOver once it
	// has finished. What the user says then is for the next turn, if one comes.
	acted, turnOver bool
	toldNext        []string
	// narration is set once a call has followed the text. Later words replace it.
	narration bool
	// called is set if a call came after the text, so that a result needn't stand for one.
	called bool

	// started holds Codex's calls that have yet to end, and callsBeforeStep counts those before opencode's step.
	started         map[string]bool
	callsBeforeStep int

	// request is the user's latest message, until the assistant acts on it and it joins requests.
	request  string
	requests []string
	// uses is nil where only the words are wanted.
	uses *toolUses
}

func readTranscript(values []string, uses *toolUses) *transcript {
	t := &transcript{started: map[string]bool{}, uses: uses}
	for _, value := range values {
		if t.read(gjson.Parse(value), 0) {
			t.recognised = true
		} else {
			t.strays++
		}
	}
	return t
}

func (t *transcript) answer() Answer {
	t.closeTurn()
	first, last := &t.Turns[0], t.Turns[len(t.Turns)-1]
	a := Answer{Text: last.Text, Prompt: first.Told}
	first.Told = ""
	if len(t.Turns) > 1 || last.Unfinished && last.Text != "" {
		a.Conversation = &t.Conversation
	}
	return a
}

// understood reports whether the values were a transcript. A stream of another kind may
// have a line or two of a known shape, and its answer in the rest.
func (t *transcript) understood() bool {
	spoke := t.text.Len() > 0 || slices.ContainsFunc(t.Turns, func(turn Turn) bool { return turn.Text != "" })
	return t.recognised && !t.strangeSpeaker && (spoke || t.fromCLI || t.strays == 0)
}

func (t *transcript) closeTurn() {
	t.turn.Told, t.turn.Text = clean(strings.Join(t.told, "\n\n")), withoutReasoning(t.text.String())
	t.Turns = append(t.Turns, t.turn)
	t.turn, t.told, t.toldNext, t.turnOver, t.narration = Turn{}, t.toldNext, nil, false, false
	t.text.Reset()
}

// act notes that the assistant does something, which may begin a turn.
func (t *transcript) act() {
	if t.turnOver {
		t.closeTurn()
	}
	if t.request != "" {
		t.requests, t.request = append(t.requests, t.request), ""
	}
	t.acted = true
}

func (t *transcript) endTurn() { t.turnOver = t.acted }

// breakOff notes that the words so far weren't the end of the turn.
func (t *transcript) breakOff() {
	t.act()
	t.turn.Unfinished, t.narration = true, true
}

// addParagraph adds a paragraph to the assistant's words.
func (t *transcript) addParagraph(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if t.text.Len() > 0 && !t.turnOver && !t.narration {
		t.text.WriteString("\n\n")
	}
	t.appendText(text)
}

// appendText continues the assistant's last paragraph.
func (t *transcript) appendText(text string) {
	if (t.narration || t.turnOver) && strings.TrimSpace(text) == "" {
		return
	}
	t.act()
	if t.narration {
		t.text.Reset()
	} else if t.called && t.text.Len() > 0 && !strings.HasSuffix(t.text.String(), "\n\n") {
		t.text.WriteString("\n\n")
	}
	t.text.WriteString(text)
	t.turn, t.narration, t.called = Turn{CallsBefore: len(t.Calls), At: t.now}, false, false
}

// setFinalText takes the answer as a harness reports it, which may be only the end of the words.
func (t *transcript) setFinalText(text string) {
	if !t.turnOver && strings.HasSuffix(strings.TrimSpace(t.text.String()), strings.TrimSpace(text)) {
		return
	}
	t.narration = true
	t.addParagraph(text)
}

// addCall notes a call. One that only updates the agent's own to-do list leaves its words standing.
func (t *transcript) addCall(name string, arguments gjson.Result) {
	t.act()
	if !isBookkeeping(name, arguments) {
		t.Calls = append(t.Calls, name)
		t.breakOff()
	}
	t.called = true
}

// addResult notes a tool's result, which stands for its call if the transcript left that out.
func (t *transcript) addResult(name string) {
	if !t.called {
		t.addCall(name, gjson.Result{})
	}
}

func isBookkeeping(name string, arguments gjson.Result) bool {
	switch name {
	case "TodoWrite", "TodoRead", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet", "todowrite", "todoread", "write_todos":
		return true
	case "update_plan": // Codex's has a list of steps; a server's may change a customer's plan
		return gjson.Get(arguments.String(), "plan").IsArray()
	}
	return false
}

func (t *transcript) addPrompt(text string) {
	switch {
	case text == "":
	case t.turnOver:
		t.toldNext = append(t.toldNext, text)
	default:
		t.told = append(t.told, text)
	}
}

// noteRequest takes a message in the user's name. Harnesses put their own notes there too, in tags or brackets.
func (t *transcript) noteRequest(content gjson.Result) {
	var own []string
	for block := range items(content) {
		text, _ := blockText(block)
		if text = clean(text); text != "" && !harnessNote.MatchString(text) {
			own = append(own, text)
		}
	}
	if own != nil {
		t.request = strings.Join(own, "\n\n")
	}
}

var harnessNote = regexp.MustCompile(`^(<[a-z]+[-_][-\w]+>|\[Request interrupted|# AGENTS\.md instructions)`)

// maxDepth is deeper than any format nests a message.
const maxDepth = 8

// read reports whether the value had a known shape.
func (t *transcript) read(value gjson.Result, depth int) (known bool) {
	switch {
	case depth > maxDepth:
	case value.IsArray():
		for item := range items(value) {
			if t.read(item, depth+1) {
				known = true
			} else if depth == 0 {
				t.strays++
			}
		}
	case value.IsObject():
		outer := t.now
		t.noteTime(value.Get("timestamp"))
		known = t.readEvent(value) || t.readMessage(value) || t.readWrapper(value, depth)
		t.now = outer
	}
	return known
}

func (t *transcript) noteTime(stamp gjson.Result) {
	at, ok := timestamp.Parse(stamp)
	if !ok {
		return
	}
	t.now, t.End = at.UTC(), at.UTC()
	if t.Start.IsZero() {
		t.Start = t.now
	}
}

// readWrapper looks inside a request, a response or a line of a session file.
func (t *transcript) readWrapper(value gjson.Result, depth int) (known bool) {
	turns, told := len(t.Turns), len(t.told)
	for _, key := range []string{"messages", "contents", "input", "message", "payload", "output", "choices.0.message", "candidates.0.content"} {
		known = t.read(value.Get(key), depth+1) || known
	}
	if !known {
		return false
	}
	if input := value.Get("input"); input.Type == gjson.String {
		t.requests = append(t.requests, input.Str)
	}
	var instructions []string
	for _, key := range []string{"system", "instructions", "systemInstruction.parts", "input"} {
		if text := textOf(value.Get(key)); text != "" {
			instructions = append(instructions, text)
		}
	}
	// They hold from the first turn that the wrapper has.
	if len(t.Turns) > turns {
		t.Turns[turns].Told = clean(strings.Join(append(instructions, t.Turns[turns].Told), "\n\n"))
	} else {
		t.told = slices.Insert(t.told, told, instructions...)
	}
	if output := value.Get("output"); output.Type == gjson.String {
		t.setFinalText(output.Str)
	}
	return true
}
