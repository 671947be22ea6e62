package ledger

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func recordAt(written string) (Record, error) {
	const line = `{"time":%s,"tool":"book","effect":"failed","shown":null,"attempts":[{"effect":"failed","at":%[1]s}]}`
	return ParseRecord(fmt.Appendf(nil, line, written))
}

func TestTimesAsOtherProgramsWriteThem(t *testing.T) {
	ten := time.Date(2026, 3, 3, 10, 0, 0, 0, time.UTC)
	for want, forms := range map[time.Time][]string{
		ten: {
			`"2026-03-03 10:00:00+00:00"`, `"2026-03-03 10:00:00"`, `"2026-03-03T10:00:00"`, `"2026-03-03t10:00:00z"`, `"2026-03-03 10:00"`,
			`"2026-03-03 12:00:00+02"`, `"2026-03-03T15:30:00+0530"`, `"2026-03-03 5:00:00 -05:00"`, `"2026-03-03 10:00:00 UTC"`, `"2026/03/03 10:00:00"`,
			`"20260303T100000Z"`, `"2026-03-03T11:00+01:00[Europe/Madrid]"`, `"2026-03-03 11:00:00 +0100 CET m=+0.01"`,
			`"Tue, 03 Mar 2026 10:00:00 GMT"`, `"Tue, 3 Mar 2026 11:00:00 +0100"`, `1772532000`, `"1772532000"`, `1.772532e9`,
		},
		ten.Add(250 * time.Millisecond): {
			`"2026-03-03 10:00:00.250000+00:00"`, `"2026-03-03 10:00:00,250"`, `1772532000.25`, `1772532000250`, `1772532000250000`, `"1772532000250000000"`,
		},
		{}: {`""`, `null`},
	} {
		for _, written := range forms {
			if r, err := recordAt(written); err != nil || !r.Time.Equal(want) || !r.Attempts[0].At.Equal(want) {
				t.Errorf("%s: got %v, %v; want %v", written, r.Time, err, want)
			}
		}
	}
}

func TestATimeThatCantBeReadIsNamed(t *testing.T) {
	for _, written := range []string{`"03/04/2026 10:00"`, `"2026-03-03 10:00:00 CST"`, `"2026-13-03 10:00:00"`, `"yesterday"`, `"NaN"`, `12.5`, `true`, `{}`} {
		if _, err := recordAt(written); err == nil || !strings.HasPrefix(err.Error(), `"time" is `+written) {
			t.Errorf("%s: got %v", written, err)
		}
	}
}
