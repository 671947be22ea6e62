package report

import (
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/ledger"
)

func TestLogTellsWhatWasSentFromWhatWasSeen(t *testing.T) {
	answer := &ledger.Message{Result: []byte(`{}`)}
	r := ledger.Record{
		Effect: call.Committed, Truth: answer, Shown: answer,
		Attempts: []ledger.Attempt{{OtherWriter: true}, {Arguments: []byte(`{"n":2}`)}},
		Changes:  []call.Change{{Path: "arguments.n", From: []byte("1"), To: []byte("2")}},
	}
	if got := effectCell(r).Text + "; " + shownCell(r).Text; got != "committed (after another writer); the same, but sent arguments.n: 2 (was 1)" {
		t.Errorf("got %s", got)
	}
	r.Shown = &ledger.Message{Error: []byte(`{"code":1,"message":"no"}`)}
	if got := shownCell(r).Text; got != "error 1: no" {
		t.Errorf("got %s", got)
	}
}
