package ledger

import "testing"

func TestAppearedSeesOtherWritersButNoEventIDs(t *testing.T) {
	dir := t.TempDir()
	asker, writer := open(t, dir, Options{}), open(t, dir, Options{})
	if must(asker.Appeared())("ZZ9PLA") {
		t.Error("an empty run has words")
	}
	reply := success(`{"content":[{"type":"text","text":"{\"a\":\"Booked\\nZZ9PLA as ord_7731\"}"}]}`)
	writer.Calls(writer.Attempts(answering(reply))).RoundTrip(t.Context(), booking())
	appeared := must(asker.Appeared())
	for word, want := range map[string]bool{"ZZ9PLA": true, "zz9pla": true, "ord_7731": true, "7731": true, "ZZ9PLB": false, writer.writer: false} {
		if appeared(word) != want {
			t.Errorf("%s: got %t", word, !want)
		}
	}
}
