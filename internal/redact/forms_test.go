package redact

import (
	"os"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// madeUp holds the values for the forms. None is long and random enough for the entropy rule.
var madeUp = map[string]string{
	"‹pw›": "Tr0ub4dor!x9", "‹word›": "marigold", "‹hex›": "9f2c4e7a1b8d3f60a5c7e9b2d4f61830", "‹key›": random[:20],
	"‹b64›": "cGx1bTprZXR0bGU0NzEx/w==", "‹uuid›": "0f8fad5b-d9cb-469f-a165-70867728950e", "‹num›": "482916",
}

type form struct{ text, secret string }

func forms(t testing.TB, file string) (all []form) {
	content, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(content)) {
		f := form{text: strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "⏎", "\n")}
		for mark, value := range madeUp {
			if strings.Contains(f.text, mark) {
				f = form{strings.ReplaceAll(f.text, mark, value), value}
			}
		}
		if f.text != "" && !strings.HasPrefix(f.text, "# ") {
			all = append(all, f)
		}
	}
	return all
}

// eachForm checks what becomes of each form as text, in a result, and with Windows line ends.
func eachForm(t *testing.T, file string, check func(form, secret, got string) bool) {
	r := plain(t)
	for _, f := range forms(t, file) {
		for _, got := range []string{r.Text(f.text), rawjson.Text(r.JSON(rawjson.Quote(f.text))), r.Text(strings.ReplaceAll(f.text, "\n", "\r\n"))} {
			if got = strings.ReplaceAll(got, "\r\n", "\n"); !check(f.text, f.secret, got) {
				t.Errorf("%q became %q", f.text, got)
				break
			}
		}
	}
}

func TestOrdinaryFormsAreRedacted(t *testing.T) {
	eachForm(t, "secret-forms.txt", func(_, secret, got string) bool {
		return !strings.Contains(got, secret[:5]) && !strings.Contains(got, secret[len(secret)-4:])
	})
}

func TestLookAlikesStay(t *testing.T) {
	eachForm(t, "look-alikes.txt", func(form, _, got string) bool { return got == form })
}

// Output is often cut short, at any byte.
func TestFormsMayBeCutAnywhere(t *testing.T) {
	r := plain(t)
	for _, f := range append(forms(t, "secret-forms.txt"), forms(t, "look-alikes.txt")...) {
		for i := range len(f.text) {
			for _, text := range []string{f.text[:i], f.text[i:]} {
				if once := r.Text(text); r.Text(once) != once {
					t.Errorf("%q became %q and then %q", text, once, r.Text(once))
				}
			}
		}
	}
}
