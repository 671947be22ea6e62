package interop

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// noticeReply has all that both pages must make readable: escaped letters, Arabic and Hebrew with
// ids and a direction mark, an image, and structured content that the text lacks.
const noticeReply = `{"result":{"content":[` +
	`{"type":"text","text":"{\"name\": \"\\u5c71\\u7530\\u592a\\u90ce\", \"he\": \"הזמנה HB12 אושרה\"}\nAR34 \u200fمؤكد للرحلة IB31\nThe desk also wrote חדר RM56 מוכן today."},` +
	`{"type":"image","mimeType":"image/png","data":"iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ"}],"structuredContent":{"gate":"G47K"}}}`

// noticeWords are the three right-to-left texts, each in the order in which it is read.
const noticeWords = "הזמנה HB12 אושרה AR34 مؤكد للرحلة IB31 חדר RM56 מוכן"

// checkNotice takes the text that a page has for noticeReply, and its words from left to right.
func checkNotice(t *testing.T, text string, order []string) {
	t.Helper()
	for _, want := range []string{"山田太郎", "\u200fمؤكد", "[image/png, 33 B]", "G47K"} {
		if !strings.Contains(text, want) || strings.Contains(text, "iVBOR") {
			t.Errorf("want %q and no base64 in %q", want, text)
		}
	}
	words := strings.Fields(noticeWords)
	for _, line := range [][]string{words[:3], words[3:7], words[7:]} {
		shown := slices.DeleteFunc(slices.Clone(order), func(word string) bool { return !slices.Contains(line, word) })
		if slices.Reverse(shown); !slices.Equal(shown, line) {
			t.Errorf("from right to left the page has %q, want %q", shown, line)
		}
	}
}

// longReply has its only value far down.
func longReply(ref string) string {
	filler := strings.Repeat(`nothing to note here\n`, 600)
	return fmt.Sprintf(`{"result":{"content":[{"type":"text","text":"%sreference %s\n%[1]s"}]}}`, filler, ref)
}
