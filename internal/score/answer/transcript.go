package answer

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// A transcript follows a conversation and keeps what may prove to be its last words.
type transcript struct {
	// recognised is set once a value has had a shape that only a transcript has.
	recognised bool
	prompt     []string
	words      strings.Builder
	// turnOver is set once a user has spoken after the words. They stand until
	// the assistant acts again, since a closing "thanks" or /exit gets no reply.
	turnOver bool
}

func readTranscript(values iter.Seq[string]) *transcript {
	t := new(transcript)
	for value := range values {
		t.read(gjson.Parse(value), 0)
	}
	return t
}

func (t *transcript) answer() Answer {
	return Answer{Text: spoken(t.words.String()), Prompt: clean(strings.Join(t.prompt, "\n\n"))}
}

// say adds a paragraph to the assistant's words.
func (t *transcript) say(text string) {
	if t.words.Len() > 0 && !t.turnOver && text != "" {
		t.words.WriteString("\n\n")
	}
	t.extend(text)
}

// extend continues the assistant's last paragraph.
func (t *transcript) extend(text string) {
	if t.turnOver {
		t.restart()
	}
	t.words.WriteString(text)
}

// restart drops the words so far: a tool call or a new turn has followed them.
func (t *transcript) restart() {
	t.words.Reset()
	t.turnOver = false
}

// conclude takes a harness's own statement of the final words.
func (t *transcript) conclude(text string) {
	t.restart()
	t.say(text)
}

func (t *transcript) tell(text string) {
	if text != "" {
		t.prompt = append(t.prompt, text)
	}
}

// maxDepth is more wrapping than any format puts around a message.
const maxDepth = 8

func (t *transcript) read(value gjson.Result, depth int) {
	switch {
	case depth > maxDepth:
	case value.IsArray():
		for item := range items(value) {
			t.read(item, depth+1)
		}
	case !value.IsObject():
	case t.readEvent(value) || t.readMessage(value):
		t.recognised = true
	default:
		t.readWrapper(value, depth)
	}
}

// readWrapper looks inside a request, a response or a line of a session file.
func (t *transcript) readWrapper(value gjson.Result, depth int) {
	outer, start := t.recognised, len(t.prompt)
	t.recognised = false
	for _, key := range []string{"messages", "contents", "input", "message", "payload", "output", "choices.0.message", "candidates.0.content"} {
		t.read(value.Get(key), depth+1)
	}
	if t.recognised {
		inner := append([]string(nil), t.prompt[start:]...)
		t.prompt = t.prompt[:start]
		for _, key := range []string{"system", "instructions", "systemInstruction.parts", "input"} {
			t.tell(textOf(value.Get(key)))
		}
		t.prompt = append(t.prompt, inner...)
		if output := value.Get("output"); output.Type == gjson.String {
			t.conclude(output.Str)
		}
	}
	t.recognised = t.recognised || outer
}
