package page

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/ledger"
)

func textResult(text string) *ledger.Message {
	return &ledger.Message{Result: fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, rawjson.Quote(text))}
}

func TestRepliesAreReadable(t *testing.T) {
	png := base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n\x1a\n" + strings.Repeat("\x00", 992)))
	result := func(json string) *ledger.Message { return &ledger.Message{Result: []byte(json)} }
	for want, m := range map[string]*ledger.Message{
		`{"山": "é 😀"}`:                              textResult(`{"\u5c71":"\u00e9 \ud83d\ude00"}`),
		`{"body": "{\"a\":\"山\"}"}`:                 textResult(`{"body":"{\"a\":\"\\u5c71\"}"}`),
		`Found {"a": "山`:                            textResult(`Found {"a": "\u5c71`),
		`["C:\\u5c71", "\u0022\u001b\u202e\ud83d"]`: textResult(`["C:\\u5c71","\u0022\u001b\u202e\ud83d"]`),
		`open C:\u5c71`:                             textResult(`open C:\u5c71`),
		"رقم QX7 تم":                                textResult("رقم \u2068QX7\u2069 تم"),
		`{"photo": "[image/png, 1.0 kB]"}`:          textResult(`{"photo":"` + png + `"}`),
		"[audio/wav, 3 B]":                          result(`{"content":[{"type":"audio","mimeType":"audio/wav","data":"AAAA"}]}`),
		"[application/pdf file:///a, 3 B]":          result(`{"contents":[{"uri":"file:///a","mimeType":"application/pdf","blob":"AAAA"}]}`),
		"Done\nstructuredContent: {\"id\": 7}":      result(`{"content":[{"type":"text","text":"Done"}],"structuredContent":{"id":7}}`),
		`{"id": 7}`:                                 result(`{"content":[{"type":"text","text":"{\"id\":7}"}],"structuredContent":{"id":7}}`),
		"Done":                                      result(`{"content":[{"type":"text","text":"Done"}],"structuredContent":{"result":"Done"}}`),
		"Busy\ndata: {\"wait\": 3}":                 {Error: []byte(`{"code":1,"message":"Busy","data":{"wait":3}}`)},
	} {
		if _, shown, _ := Replies(&ledger.Record{Shown: m}); shown.String() != want {
			t.Errorf("got %s, want %s", shown, want)
		}
	}
}

func TestWhatMattersInALongReplyIsKept(t *testing.T) {
	filler := strings.Repeat("and so on ", 2000)
	r := &ledger.Record{Truth: textResult(filler + "QX7P2M " + filler), Shown: textResult(filler + "QX9P2M " + filler)}
	truth, shown, _ := Replies(r)
	if a, b := bracketed(truth, 240), bracketed(shown, 240); !strings.Contains(a, "⟦QX7P2M⟧") || !strings.Contains(b, "⟦QX9P2M⟧") {
		t.Errorf("a change that the record doesn't list: %s and %s", a, b)
	}
	r.Shown = r.Truth
	if _, shown, same := Replies(r, "QX7P2M"); !same || !strings.Contains(shown.String(), "QX7P2M") {
		t.Errorf("a cited value: %s", shown)
	}
}

func TestAnInvisibleChangeIsSpelledOut(t *testing.T) {
	if got := DescribeChange(call.Change{Path: "id", From: []byte(`"A1"`), To: []byte(`"A1\u200f"`)}); !strings.Contains(got, `A1\u200f`) {
		t.Error(got)
	}
}

func TestDirections(t *testing.T) {
	for text, want := range map[string]string{
		"plain\nAB12 תודה רבה\nmore":                       "plain\n<rtl AB12 תודה רבה>\nmore",
		`{"שם": "to the שער", "n": 1}`:                     `{"<rtl שם>": "to the <rtl שער>", "n": 1}`,
		`{"a": "{\"b\": \"תודה AB12\"}"}`:                  `{"a": "{\"b\": \"<rtl תודה AB12>\"}"}`,
		`שילמת 5 ש"ח AB12`:                                 `<rtl שילמת 5 ש"ח AB12>`,
		"the server said תודה, and no more":                "the server said <rtl תודה>, and no more",
		"the server said הזמנה HB12 אושרה and then شكراً.": "the server said <rtl הזמנה HB12 אושרה> and then <rtl شكراً>.",
	} {
		got := ""
		for _, s := range marked(text, []markRange{{3, 8, altered}}).Stretches() {
			if s.Dir == "" {
				got += s.Spans.String()
			} else {
				got += fmt.Sprintf("<%s %s>", s.Dir, s.Spans)
			}
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
