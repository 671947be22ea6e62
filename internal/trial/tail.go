package trial

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
)

// maxPrinted is how much a command may print to either stream before it is stopped.
const maxPrinted = 256 << 20

var errFlood = fmt.Errorf("was stopped after printing more than %d MiB", maxPrinted>>20)

// A tail keeps the end of what is written to it.
type tail struct {
	limit int
	// stop is called once more than maxPrinted has been written.
	stop context.CancelCauseFunc

	mu      sync.Mutex
	kept    []byte
	printed int
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.kept = append(t.kept, p...); len(t.kept) > 2*t.limit {
		t.kept = t.kept[:copy(t.kept, t.kept[len(t.kept)-t.limit:])]
	}
	if t.printed += len(p); t.printed > maxPrinted {
		t.stop(errFlood)
	}
	return len(p), nil
}

func (t *tail) bytes() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.kept[max(0, len(t.kept)-t.limit):]
}

// lastWords returns ": " and the line that most likely says what went wrong, or
// "". Runtimes follow that line with a stack or their version.
func (t *tail) lastWords() string {
	const longest = 300
	var last, telling string
	for line := range bytes.Lines(t.bytes()) {
		text := strings.TrimSpace(string(line))
		if text == "" {
			continue
		}
		head, _, isLabelled := strings.Cut(text, ": ")
		if last = text; isLabelled && (strings.HasSuffix(head, "Error") || strings.HasSuffix(head, "Exception") || head == "panic") {
			telling = strings.TrimLeft(text, "| ")
		}
	}
	if words := cmp.Or(telling, last); words != "" {
		return ": " + strings.ToValidUTF8(words[:min(len(words), longest)], "")
	}
	return ""
}
