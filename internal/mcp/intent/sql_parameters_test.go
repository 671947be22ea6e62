package intent

import (
	"testing"

	"github.com/toolfault/toolfault/call"
)

func TestParametersAreTheValuesSpeltOut(t *testing.T) {
	describe := func(arguments string) Action {
		return Describe(call.Tool{Name: "execute_sql", Write: true}, []byte(arguments), Context{})
	}
	plain := describe(`{"sql":"INSERT INTO refunds (id, who) VALUES (4, 'Ana')"}`)
	for arguments, want := range map[string]Answer{
		`{"sql":"INSERT INTO refunds (id, who) VALUES (?, ?)","params":[4,"Ana"]}`:                     Yes,
		`{"sql":"INSERT INTO refunds (id, who) VALUES (%s, %s)","params":[4,"Ana"]}`:                   Yes,
		`{"sql":"INSERT INTO refunds (id, who) VALUES ($2::int, $1)","values":["Ana",4]}`:              Yes,
		`{"sql":"INSERT INTO refunds (id, who) VALUES (:id, @who)","parameters":{"id":4,"who":"Ana"}}`: Yes,
		`{"sql":"INSERT INTO refunds (id, who) VALUES (?, ?)","params":[5,"Ana"]}`:                     No,
	} {
		if got := Compare(plain, describe(arguments)).Same; got != want {
			t.Errorf("%s is the same: %s, want %s", arguments, got, want)
		}
	}
}
