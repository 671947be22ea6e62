package trial

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/toolfault/toolfault/internal/proc"
)

// maxPrinted is how much a command may print to either stream before it is stopped.
const maxPrinted = 256 << 20

var errFlood = fmt.Errorf("was stopped after printing more than %d MiB", maxPrinted>>20)

// A tail is a command's output, which calls stop once that is past maxPrinted.
type tail struct {
	proc.Tail
	stop    context.CancelCauseFunc
	printed atomic.Int64
}

func newTail(limit int, stop context.CancelCauseFunc) *tail {
	return &tail{Tail: proc.Tail{Limit: limit}, stop: stop}
}

func (t *tail) Write(p []byte) (int, error) {
	if t.printed.Add(int64(len(p))) > maxPrinted {
		t.stop(errFlood)
	}
	return t.Tail.Write(p)
}

// lastWords returns ": " and the line that most likely says what went wrong, or
// "". Runtimes follow that line with a stack or their version.
func (t *tail) lastWords() string {
	const longest = 300
	var last, telling string
	for line := range bytes.Lines(t.Bytes()) {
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
