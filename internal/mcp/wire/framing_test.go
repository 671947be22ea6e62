package wire

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/toolfault/toolfault/internal/rawjson"
)

func readEvents(t *testing.T, in io.Reader, limit int) (events []Event) {
	t.Helper()
	for reader := NewEventReader(in, limit); ; {
		event, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return events
		}
		if err == nil {
			events = append(events, event)
		}
	}
}

func messagesOf(events []Event) (data []string) {
	for _, event := range events {
		if event.IsMessage() {
			data = append(data, string(event.Data))
		}
	}
	return data
}

const oddStream = "\xef\xbb\xbf: hello\r\n\r\nid: 7\r\ndata:\r\n\r\ndata: {\"a\":\r\n: between\r\ndata:1}\r\n\r\n" +
	"event: ping\ndata: x\n\nevent: message\rdata: 2\r\r:\n"

func TestEventsAddUpToTheStreamHoweverItIsSplit(t *testing.T) {
	for _, in := range []io.Reader{strings.NewReader(oddStream), iotest.OneByteReader(strings.NewReader(oddStream))} {
		events, raw := readEvents(t, in, 100), ""
		for _, event := range events {
			raw += string(event.Raw)
		}
		if got := strings.Join(messagesOf(events), "|"); got != "{\"a\":\n1}|2" || raw != oddStream {
			t.Errorf("got messages %q from %q", got, raw)
		}
	}
}

func TestRewrittenEventKeepsItsOtherLines(t *testing.T) {
	event := parseEvent([]byte("id: 7\r\ndata: {\r\ndata: }\r\nretry: 5\r\n\r\n"))
	if got, want := string(event.WithData([]byte("[\n1]")).Bytes()), "id: 7\nretry: 5\ndata: [ 1]\n\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOversizedMessageStillShowsWhoseItIs(t *testing.T) {
	for name, params := range map[string]string{
		"long string":  `{"name":"put","text":"` + strings.Repeat(`\"}`, 1<<16) + `"}`,
		"deep":         `{"name":"put","arguments":` + strings.Repeat("[", 1<<16) + strings.Repeat("]", 1<<16) + `}`,
		"many members": `[` + strings.Repeat(`"a",{"id":1},`, 1<<16) + `0]`,
	} {
		reader := NewLineReader(strings.NewReader(`{"method":"tools/call","params":`+params+`,"id":"last"}`+"\nnext\n"), 1000)
		_, err := reader.Next()
		var tooLarge *TooLargeError
		if !errors.As(err, &tooLarge) {
			t.Fatalf("%s: got %v", name, err)
		}
		if m := Parse(tooLarge.Outline); string(m.ID) != `"last"` || m.Method != "tools/call" || !rawjson.Valid(tooLarge.Outline) {
			t.Errorf("%s: outline is %.200s", name, tooLarge.Outline)
		}
		if line, err := reader.Next(); string(line) != "next\n" {
			t.Errorf("%s: then got %q, %v", name, line, err)
		}
	}
}

func TestLimitCountsTheMessageAndNotItsFraming(t *testing.T) {
	reader := NewLineReader(strings.NewReader("12345\r\n123456\n"), 5)
	if _, err := reader.Next(); err != nil {
		t.Errorf("a message at the limit: %v", err)
	}
	if _, err := reader.Next(); err == nil {
		t.Error("a message past the limit was accepted")
	}
}

func FuzzLines(f *testing.F) {
	f.Add([]byte("\xef\xbb\xbf{\"id\":1}\r\n\n[banner\nlast"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		var joined []byte
		for reader := NewLineReader(bytes.NewReader(stream), len(stream)); ; {
			line, err := reader.Next()
			if err != nil {
				break
			}
			joined = append(joined, line...)
		}
		if !bytes.Equal(joined, stream) {
			t.Errorf("lines add up to %q", joined)
		}
		var outline rawjson.Outliner
		if _, _ = outline.Write(stream); Batch(stream) != nil && len(stream) < rawjson.MaxOutlineString && !rawjson.Valid(outline.Outline()) {
			t.Errorf("the outline %q is no JSON", outline.Outline())
		}
	})
}

func FuzzEvents(f *testing.F) {
	f.Add([]byte(oddStream))
	f.Fuzz(func(t *testing.T, stream []byte) {
		whole := readEvents(t, bytes.NewReader(stream), len(stream))
		split := readEvents(t, iotest.OneByteReader(bytes.NewReader(stream)), len(stream))
		if a, b := strings.Join(messagesOf(whole), "|"), strings.Join(messagesOf(split), "|"); a != b {
			t.Errorf("read whole: %q; byte by byte: %q", a, b)
		}
		var raw []byte
		for _, event := range whole {
			raw = append(raw, event.Raw...)
		}
		if !bytes.HasPrefix(stream, raw) {
			t.Errorf("events add up to %q", raw)
		}
	})
}
