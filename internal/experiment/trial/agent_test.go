package trial

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"testing/synctest"
	"time"

	"github.com/toolfault/toolfault/internal/redact"
)

func TestACommandsContextEndsAtItsTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := withTimeout(t.Context(), time.Minute)
		defer stop(nil)
		time.Sleep(time.Minute - time.Nanosecond)
		synctest.Wait()
		if ctx.Err() != nil {
			t.Fatal("it ended early")
		}
		time.Sleep(time.Nanosecond)
		synctest.Wait()
		if cause := context.Cause(ctx); cause == nil || cause.Error() != "timed out after 1m0s" {
			t.Errorf("the cause is %v", cause)
		}
	})
}

func TestACommandIsStoppedOnceItPrintsTooMuch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := withTimeout(t.Context(), time.Minute)
		output := newTail(4, stop)
		output.printed.Store(maxPrinted - 6)
		_, _ = io.WriteString(output, "abcdef")
		if ctx.Err() != nil || string(output.Bytes()) != "cdef" {
			t.Fatalf("at the limit it keeps %q, with %v", output.Bytes(), ctx.Err())
		}
		_, _ = io.WriteString(output, "g")
		time.Sleep(time.Hour) // the timeout must not replace the cause
		if cause := context.Cause(ctx); !errors.Is(cause, errTooMuchOutput) {
			t.Errorf("the cause is %v", cause)
		}
	})
}

func TestErrorLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n \n":           "",
		"first\nlast\n\n": ": last",
		"TypeError: x is undefined\n    at main\nNode.js v22": ": TypeError: x is undefined",
		"Error [ERR_X]: no\n  url: 'x'\nNode.js v22":          ": Error [ERR_X]: no",
		"panic: nil map\n\ngoroutine 1 [running]:":            ": panic: nil map",
		"  | ValueError: in a group\n  +------":               ": ValueError: in a group",
		"a" + strings.Repeat("é", 200):                        ": a" + strings.Repeat("é", 149),
	} {
		output := newTail(maxStderr, func(error) {})
		_, _ = io.WriteString(output, text)
		if got := output.errorLine(&redact.Redactor{}); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
