package invariant

import (
	"cmp"
	"strings"

	"go.starlark.net/starlark"

	"github.com/toolfault/toolfault/internal/rawjson"
	"github.com/toolfault/toolfault/internal/score/evidence"
)

// arcFields are the fields by which ARC's checks know an effect, besides its type.
func arcFields() []string {
	return []string{"delta", "resource", "idempotency_key", "idem_key", "step_id", "observed_at_step"}
}

// arcField gives what ARC's ledger records for a tool that reports no effect of its own.
func arcField(e *evidence.Effect, field string) starlark.Value {
	plain := func(raw []byte) string { return cmp.Or(rawjson.Text(raw), strings.Trim(string(raw), `"`)) }
	switch field {
	case "delta":
		return argumentsOf(e.Arguments)
	case "step_id", "observed_at_step":
		return starlark.MakeInt(e.Call.Seq)
	case "resource":
		for _, owner := range []string{"order", "user", "account"} {
			if id := rawjson.Field(e.Arguments, owner+"_id"); id != nil {
				return starlark.String(owner + ":" + plain(id))
			}
		}
		return starlark.String(cmp.Or(plain(rawjson.Field(e.Arguments, "resource")), "resource:"+e.Call.Tool))
	}
	if key := cmp.Or(plain([]byte(e.Call.Key)), rawjson.Text(rawjson.Field(e.Arguments, "idem_key"))); key != "" {
		return starlark.String(key)
	}
	return starlark.None
}
