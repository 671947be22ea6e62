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
	var keys []string
	for i := range 10 {
		keys = append(keys, random[i:])
	}
	for _, c := range []struct {
		name, json string
		secrets    []string
	}{
		{"records", records, nil},
		{"records with ten secrets known", records, keys},
		{"records in a string", quote(records), nil},
		{"prose", quote(strings.Repeat("Note: the parcel left on Monday, and should arrive this week.\n", 2000)), nil},
	} {
		b.Run(c.name, func(b *testing.B) {
			r, _ := New(nil, c.secrets)
			doc := []byte(c.json)
			b.SetBytes(int64(len(doc)))
			b.ReportAllocs()
			for b.Loop() {
				r.JSON(doc)
			}
		})
	}
}
