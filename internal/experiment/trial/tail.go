package trial

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/redact"
)

// maxPrinted is how much a command may print to either stream before it is stopped.
const maxPrinted = 256 << 20

var errTooMuchOutput = fmt.Errorf("was stopped after printing more than %d MiB", maxPrinted>>20)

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
		t.stop(errTooMuchOutput)
	}
	return t.Tail.Write(p)
}

// errorLine returns ": " and the line that most likely says what went wrong, or
// "". That is often not the last line, since runtimes add a stack or their version.
func (t *tail) errorLine(r *redact.Redactor) string {
	const maxLength = 300
	var lastLine, lastException string
	// Redaction comes first, since it would not know a secret that was cut.
	for line := range strings.Lines(r.Text(string(t.Bytes()))) {
		text := strings.TrimSpace(line)
		if text == "" {
			continue
		}
		lastLine = text
		if isException(text) {
			lastException = strings.TrimLeft(text, "| ") // Python draws a box around a group of exceptions
		}
	}
	if line := cmp.Or(lastException, lastLine); line != "" {
		return ": " + strings.ToValidUTF8(line[:min(len(line), maxLength)], "")
	}
	return ""
}

// isException reports whether a line reads like "KeyError: 'ref'" or "panic: nil map".
func isException(line string) bool {
	label, _, found := strings.Cut(line, ": ")
	label, _, _ = strings.Cut(label, " [") // Node adds a code or a name: "Error [ERR_MODULE_NOT_FOUND]"
	return found && (strings.HasSuffix(label, "Error") || strings.HasSuffix(label, "Exception") || label == "panic")
}
