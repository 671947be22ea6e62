package redact

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkJSON redacts the three shapes that most results have. None holds a secret.
func BenchmarkJSON(b *testing.B) {
	var rows []string
	for i := range 1000 {
		rows = append(rows, fmt.Sprintf(`{"id":%d,"title":"Order of the day","description":"Two items","paid":true,"total":12.5,"tags":["a","b"],"page_token":"p%[1]d"}`, i))
	}
	records := "[" + strings.Join(rows, ",") + "]"
	for _, c := range []struct{ name, json string }{
		{"records", records},
		{"records in a string", quote(records)},
		{"prose", quote(strings.Repeat("Note: the parcel left on Monday, and should arrive this week.\n", 2000))},
	} {
		b.Run(c.name, func(b *testing.B) {
			r, doc := plain(b), []byte(c.json)
			b.SetBytes(int64(len(doc)))
			b.ReportAllocs()
			for b.Loop() {
				r.JSON(doc)
			}
		})
	}
}
