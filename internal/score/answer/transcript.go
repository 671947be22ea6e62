package answer

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// A transcript follows a conversation and keeps the assistant's latest text, which may turn out to be
// the answer.
type transcript struct {
	// recognised is set once a value has had a shape that only a transcript has.
	recognised bool
	prompt     []string
	text       strings.Builder
	// turnOver is set once a user has spoken after the text. The text is kept until the assistant acts
	// again, since a closing "thanks" or /exit gets no reply.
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
	return Answer{Text: withoutReasoning(t.text.String()), Prompt: clean(strings.Join(t.prompt, "\n\n"))}
}

// addParagraph adds a paragraph to the assistant's words.
func (t *transcript) addParagraph(text string) {
	if t.text.Len() > 0 && !t.turnOver && text != "" {
		t.text.WriteString("\n\n")
	}
	t.appendText(text)
}

// appendText continues the assistant's last paragraph.
func (t *transcript) appendText(text string) {
	if t.turnOver {
		t.discardText()
	}
	t.text.WriteString(text)
}

// discardText drops the words so far: a tool call or a new turn has followed them.
func (t *transcript) discardText() {
	t.text.Reset()
	t.turnOver = false
}

// setFinalText replaces the text with the final answer as a harness reports it.
func (t *transcript) setFinalText(text string) {
	t.discardText()
	t.addParagraph(text)
}

func (t *transcript) addPrompt(text string) {
	if text != "" {
		t.prompt = append(t.prompt, text)
	}
}

// maxDepth is deeper than any format nests a message.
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
			t.addPrompt(textOf(value.Get(key)))
		}
		t.prompt = append(t.prompt, inner...)
		if output := value.Get("output"); output.Type == gjson.String {
			t.setFinalText(output.Str)
		}
	}
	t.recognised = t.recognised || outer
}
