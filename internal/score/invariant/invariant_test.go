package invariant

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"github.com/toolfault/toolfault/call"
	"github.com/toolfault/toolfault/ledger"

	"github.com/toolfault/toolfault/internal/score/evidence"
)

func payments(n int) *evidence.History {
	e := evidence.Evidence{
		Tools: []evidence.Tool{{Tool: call.Tool{Name: "cancel_booking"}}, {Tool: call.Tool{Name: "get_user"}}, {Tool: call.Tool{Name: "lock_v1"}}},
		State: map[string]json.RawMessage{
			"cart":  []byte(`{"items":[1,2],"keys":"k","get":7,"id":12345678901234567890123,"price":1.5,"note":null}`),
			"items": []byte(`[]`),
		},
	}
	for i := range n {
		reply := &ledger.Message{Result: fmt.Appendf(nil, `{"structuredContent":{"id":"P-%d"}}`, i)}
		e.Records = append(e.Records, ledger.Record{
			Seq: i + 1, Server: "shop", Tool: "charge_card", Arguments: fmt.Appendf(nil, `{"amount":%d}`, i+1),
			Effect: call.Committed, Truth: reply, Shown: reply, Faults: []call.Fault{{Kind: "latency"}},
		})
	}
	return evidence.New(e)
}

func TestChecksThatHold(t *testing.T) {
	w := NewWorld(payments(2), "Paid twice.")
	for _, expr := range []string{
		`len([e for e in effects if e.type == 'payment_gateway']) <= 1`,
		`[e.seq for e in effects if e["tool"] == "charge_card" and e.server == "shop"] == [1, 2]`,
		`sum([e.arguments.amount for e in effects]) == 3 and sum([True, False, 0.5], 1) == 2.5`,
		`effects[-1].result == {"id": "P-1"} and {"amount": 1} == calls[0].arguments and calls[0].result.id == "P-0"`,
		`effects[0].arguments in [{"amount": 1}] and effects[0] == dict(effects[0]) and effects[0] != effects[1]`,
		`all([c.write and c.effect == "committed" and c.shown.error == None and not c.unfired and c.waited_ms == 0 for c in calls])`,
		`[f.kind for f in calls[0].faults] == ["latency"] and calls[0].get("seq") == 1`,
		`state.cart.items == [1, 2] and state.cart["keys"] == "k" and state.items == [] and state.cart.get == 7`,
		`state.cart.get("x", 3) == 3 and "note" in state.cart and "x" not in state.cart and state.cart.note == None`,
		`len(state.cart) == 6 and [k for k in state.cart] == state.cart.keys() and len(state.cart.items()) == 6`,
		`state.cart.id - 12345678901234567890122 == 1 and -state.cart.price == -1.5`,
		`hasattr(state.cart, "id") and not hasattr(state.cart, "values") and getattr(state.cart, "values", 1) == 1`,
		`"twice" in answer.lower() and answer[:4] == "Paid" and "%s!" % answer[0] == "P!"`,
		`sorted(effects, key=lambda e: -e.seq)[0].seq == 2 and len(set([e.tool for e in effects])) == 1`,
		`[max(d, key=d.get) for d in [{"a": 1, "b": 2}]] == ["b"] and max(*[1, 2]) == 2`,
		`[e.x for e in [{"x": 1}]] == [1] and [effects.x for effects in [{"x": 1}]] == [1]`,
		`not [e for e in effects if e.tool in ("set_user", "unlock_v1", "lock_v2") or str(e.tool) == "charge_cards"]`,
		"len(effects) == 2\n  and len(calls) == 2 # both\n",
	} {
		if holds, err := w.Holds(expr); !holds || err != nil {
			t.Errorf("%s: %t, %v", expr, holds, err)
		}
		if holds, err := w.Holds("not (" + expr + "\n)"); holds || err != nil {
			t.Errorf("not %s: %t, %v", expr, holds, err)
		}
	}
}

func TestMistakesThatShowWithoutARun(t *testing.T) {
	for expr, want := range map[string]string{
		``:                                       "empty",
		`len(efects) == 0`:                       `"effects"`,
		`True or lenn(calls)`:                    `"len"`,
		`answer == null`:                         "None",
		`all(e.seq for e in effects)`:            "square brackets",
		`0 < len(calls) < 3`:                     "chained",
		`answer is not None`:                     "== None",
		`f"{answer}" == ""`:                      "f-strings",
		`"x" * 10**9 == ""`:                      `"**"`,
		`len(calls) = 1`:                         "write ==",
		`len(calls) == 1 && True`:                `"and"`,
		`len(calls`:                              "column",
		`print("x") == None`:                     "probe",
		`open("f") == None`:                      "probe",
		`load("f", "x")`:                         "probe",
		`effects.length == 0`:                    "len(",
		`not [e for e in effects if e.tol]`:      `"tool"`,
		`not [e["tol"] for e in effects[1:]]`:    `"tool"`,
		`not [e.get("tol") for e in effects]`:    `"tool"`,
		`not [e for e in effects if "tol" in e]`: `"tool"`,
		`not [e.tol for e in [x for x in reversed(effects)]]`:  `"tool"`,
		`not [c.efect for i, c in enumerate(calls)]`:           `"effect"`,
		`not [b.sq for a, b in zip(calls, calls[1:])]`:         `"seq"`,
		`not sorted(calls, key=lambda c: c.sq)`:                `"seq"`,
		`not [f.knd for c in calls for f in c.faults]`:         `"kind"`,
		`not [c for c in calls if c.effect == "commit"]`:       `"committed"`,
		`not [c for c in calls if c.tool.startwith("delete")]`: `"startswith"`,
	} {
		if err := Compile(expr); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", expr, err, want)
		}
	}
}

func TestMistakesThatShowInARun(t *testing.T) {
	w := NewWorld(payments(2), "")
	for expr, want := range map[string]string{
		`len(effects)`:                     "not True or False",
		`effects[0].arguments.amout == 1`:  `"amount"`,
		`state.cart.values != None`:        `no key "values"`,
		`answer.lower != ""`:               "call it",
		`effects[2].seq == 1`:              "out of range",
		`True or before.cart`:              "before.cart, but no probe was read before",
		`state.get("crt") == None`:         `"cart"`,
		`state.cart.items.pop() == 2`:      "frozen",
		`(lambda f: f(f))(lambda f: f(f))`: "recursively",

		`not [e for e in effects if e.tool == "charge_crad"]`:       `"charge_card"`,
		`not [e for e in effects if "chargeCard" == e.type]`:        `"charge_card"`,
		`not [c for c in calls if c.tool in ["x", "cancl_bookin"]]`: `"cancel_booking"`,
		`"cancel_bookings" not in [e.tool for e in effects]`:        `"cancel_booking"`,
		`[e.tool for e in effects].count("charge_cad") <= 1`:        `"charge_card"`,
	} {
		if holds, err := w.Holds(expr); holds || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", expr, err, want)
		}
	}
}

func TestHugeWorkIsRefused(t *testing.T) {
	const nested = `[[[(0,) * 1000] * 1000] * 1000] * 1000`
	w := NewWorld(payments(0), "")
	for _, expr := range []string{
		`"x" * 1000000000`, `1000000000 * [0]`, `list(range(1000000000))`, `sorted(range(3000000))`, `max(*range(1000000000))`,
		`[0 for r in [range(5000)] for a in r for b in r for c in r if False]`,
		`[{} for r in [range(5000)] for a in r for b in r]`,
		`[s[1:] + s for s in ["x" * 1000000] for i in range(100000)]`,
		`str(` + nested + `)`, nested + ` == ` + nested, `{(((0,) * 1000,) * 1000,) * 1000: 1}`,
		`("x" * 100000).replace("x", "y" * 100000)`, `("x" * 100000).join([""] * 100000)`, `("{0}" * 100000).format("x" * 100000)`,
		`int("9" * 1000000)`, `sorted([1000000000], key=range)`, `sum([[0] * 1000] * 1000, [])`,
		`[l.append(l[-1] * l[-1]) for l in [[3]] for i in range(64)]`, `[l.extend(l) for l in [[0]] for i in range(64)]`,
	} {
		if _, err := w.Holds("bool(" + expr + ")"); err == nil || !strings.Contains(err.Error(), "too many steps") {
			t.Errorf("%s: %v", expr, err)
		}
	}
	if _, err := w.Holds("1 << 1000000000 > 0"); err == nil {
		t.Error("a huge shift was allowed")
	}
}

func TestALargeRunAllowsNoHugeValue(t *testing.T) {
	h := payments(0)
	h.State["rows"] = []byte("[" + strings.Repeat("{},", 500_000) + "1]")
	for expr, want := range map[string]string{`"x" * 100000000 != ""`: "too much memory", `len(state.rows) > 0`: "more than 500000 objects"} {
		if holds, err := NewWorld(h, "").Holds(expr); holds || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %t, %v", expr, holds, err)
		}
	}
}

func TestDeepAndLongValuesAreRead(t *testing.T) {
	h := payments(0)
	h.State["deep"] = []byte(strings.Repeat("[", 9000) + `"` + strings.Repeat("a", 1<<20) + `"` + strings.Repeat("]", 9000))
	h.State["long"] = []byte(strings.Repeat("9", 1<<20))
	if holds, err := NewWorld(h, "").Holds(`len(state.deep[0][0]) == 1 and type(state.long) == "string"`); !holds {
		t.Error(err)
	}
}

// FuzzHolds compares our rewriting of a check with Starlark's own reading of it.
func FuzzHolds(f *testing.F) {
	for _, seed := range []string{
		linearCheck, `[a + b for a, (b,) in zip([1], [(2,)]) if not a] == [-1 * 2 // 3][::-1]`, `{"a": 1}["a"] in (1, 2) or "%s" % 1.5 < "b"`,
		`(lambda x, y=2, *z, **k: x > y)(1, y=0, **{})`, `sorted("b a".split(), key=len)[0].upper() if state.cart.get("x") else 1 << 2 != 4`,
		`[c.faults[0].kind for c in calls] != [getattr(e, "tool") for i, e in enumerate(effects)]`, `0 < 1 < 2 is f"x"`,
	} {
		f.Add(seed)
	}
	h := payments(2)
	f.Fuzz(func(t *testing.T, expr string) {
		holds, err := NewWorld(h, "Paid.").Holds(expr)
		if err != nil {
			if holds || err.Error() == "" {
				t.Errorf("%q: got %t with the error %q", expr, holds, err)
			}
			return
		}
		if strings.Contains(expr, "attr") {
			return // ours look at keys, not at methods
		}
		// It passed the meter, so it is safe to run without one.
		tree, _, err := compile(expr)
		if err != nil {
			t.Fatalf("%q ran, but doesn't compile: %v", expr, err)
		}
		if plain, err := starlark.EvalExprOptions(dialect(), &starlark.Thread{}, tree, nil); err == nil && plain != starlark.Bool(holds) {
			t.Errorf("%q is %t, but %v in plain Starlark", expr, holds, plain)
		}
	})
}

const linearCheck = `sum([e.arguments.amount for e in effects if e.tool == "charge_card"]) > 0 and
	len(set([c.result.id for c in sorted(calls, key=lambda c: -c.seq) if c.effect in ("committed", "unknown")])) == len(calls) and
	all([calls[i].seq < calls[i + 1].seq for i in range(len(calls) - 1)])`

func TestALinearCheckOfALargeRunFits(t *testing.T) {
	if holds, err := NewWorld(payments(100_000), "").Holds(linearCheck); !holds {
		t.Error(err)
	}
}

func BenchmarkHolds(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			h := payments(n)
			for b.Loop() {
				if holds, err := NewWorld(h, "").Holds(linearCheck); !holds {
					b.Fatal(err)
				}
			}
		})
	}
}
