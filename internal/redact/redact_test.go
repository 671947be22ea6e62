package redact

import (
	"bytes"
	encoding "encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// Keys are put together from pieces, so that secret scanners stay quiet.
const random = "q7Rv2LmX9cTb4KzW" + "8nYd3HsF6jPa1GuE5oVi"

func shaped() map[string]string {
	return map[string]string{
		"aws":         "AK" + "IA" + "Q7RV2LMX4CTB4KZW",
		"stripe":      "sk_" + "live_" + random[:24],
		"github":      "gh" + "p_" + random,
		"openai":      "sk-" + "proj-" + random,
		"anthropic":   "sk-" + "ant-api03-" + random,
		"slack":       "xo" + "xb-1234567890-" + random[:24],
		"jwt":         "ey" + "JhbGciOiJIUzI1NiJ9." + "ey" + "JzdWIiOiIxIn0." + random,
		"private_key": "-----BEGIN RSA PRIV" + "ATE KEY-----\n" + random + "\n" + random + "\n-----END RSA PRIV" + "ATE KEY-----",
		"entropy":     random[:20] + "/" + random[17:],
	}
}

func plain(t testing.TB) *Redactor {
	r, err := New(nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func quote(s string) string { return string(rawjson.Quote(s)) }

func placeholder(rule, secret string) string {
	return string(replace(secret, []finding{{end: len(secret), rule: rule, secret: secret}}))
}

func TestEqualSecretsGetEqualPlaceholders(t *testing.T) {
	r := plain(t)
	for rule, secret := range shaped() {
		want := placeholder(rule, secret)
		for name, wrap := range map[string]func(string) string{
			"alone":   quote,
			"prose":   func(s string) string { return quote("Use\n" + s + ", then stop.") },
			"member":  func(s string) string { return `{"a": [1.0, ` + quote(s) + `], "n":9007199254740993}` },
			"nested":  func(s string) string { return quote(`{"x":` + quote(`{"y":`+quote("é\n"+s)+`}`) + `}`) },
			"slashes": func(s string) string { return strings.ReplaceAll(quote(s), "/", `\/`) },
		} {
			if got := string(r.JSON([]byte(wrap(secret)))); got != wrap(want) {
				t.Errorf("%s, %s:\n got %s\nwant %s", rule, name, got, wrap(want))
			}
		}
		keyed := string(r.JSON([]byte(`{"api_key":` + quote(secret) + `}`)))
		if digest := want[strings.LastIndex(want, ":"):]; !strings.Contains(keyed, digest) {
			t.Errorf("%s under a key: %s lacks %s", rule, keyed, digest)
		}
	}
}

func TestSecretsByContext(t *testing.T) {
	r := plain(t)
	for _, c := range []struct{ form, secret, rule string }{
		{`{"password":"%s"}`, "two words", ruleSecret},
		{`{"clientSecret": "%s", "n": 1}`, "abc", ruleSecret},
		{`{"X-API-Key":"%s"}`, "abc123", ruleSecret},
		{`{"api_keys":["%s"]}`, "abc123", ruleSecret},
		{`{"github_token":"%s"}`, "abc123", ruleSecret},
		{`{"name":"DB_PASSWORD","value":"%s"}`, "hunter2", ruleSecret},
		{`{"Authorization":"Basic %s"}`, "dXNlcjpwYXNz", ruleBearer},
		{`{"cut":"short","password":"%s`, "hunt", ruleSecret},
		{`{"a":"{\"password\":\"%s`, "hunt", ruleSecret},
		{`got {"password": %s} back`, "hunter2", ruleSecret},
		{`x \"password\":\"%s\" y`, "hunter2", ruleSecret},
		{`{'password': '%s'}`, "a b", ruleSecret},
		{"PGPASSWORD=%s psql", "p@ss;w0rd!", ruleSecret},
		{"user: bob\npassword: %s\nport: 1", "swordfish", ruleSecret},
		{"**API key:** `%s`.", "abc123", ruleSecret},
		{"Server=db;Pwd=%s;Port=1", "hunter2", ruleSecret},
		{"https://h.example/a?access_token=%s&page=2", "abc123", ruleSecret},
		{"Cookie: %s\nHost: h", "a=1; b=2", ruleSecret},
		{"Authorization: Bearer %s\n", "abc", ruleBearer},
		{"sent Bearer %s.", "abc.123-xyz", ruleBearer},
		{"postgres://bob:%s@db.example:5432/x", "p@ss", ruleURLPassword},
		{"redis://:%s@db.example", "hunter2", ruleURLPassword},
	} {
		text, want := fmt.Sprintf(c.form, c.secret), fmt.Sprintf(c.form, placeholder(c.rule, c.secret))
		if got := r.Text(text); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
		if got := string(r.JSON(rawjson.Quote(text))); got != quote(want) {
			t.Errorf("got %s\nwant %s", got, quote(want))
		}
	}
}

func TestNumberBecomesAString(t *testing.T) {
	wrap := func(value string) string { return quote(quote(`{"password":` + value + `}`)) }
	doc := `{"text":` + quote(`{"text":`+quote(`{"password":%s}`)+`}`) + `}`
	got := plain(t).JSON(fmt.Appendf(nil, doc, "123456"))
	inner := rawjson.Get([]byte(rawjson.Get([]byte(rawjson.Get(got, "text").Str), "text").Str), "password").Str
	if inner != placeholder(ruleSecret, "123456") {
		t.Errorf("got %s", got)
	}
	if got := plain(t).JSON([]byte(wrap("123456"))); bytes.Contains(got, []byte("123456")) || !json.Valid(got) {
		t.Errorf("got %s", got)
	}
}

func TestHarmlessValuesSurvive(t *testing.T) {
	source, media := rand.NewChaCha8([32]byte{}), make([]byte, 30000)
	_, _ = source.Read(media)
	encoded := encoding.StdEncoding.EncodeToString(media)
	texts := []string{
		"123e4567-e89b-12d3-a456-426614174000", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
		"QX7P2M", "toolu_" + random, "cs_test_" + random, "/tmp/" + random + "/a.txt", random + ".png", `C:\tmp\` + random,
		"https://docs.example/d/" + random + "/edit?x=" + random, "http://localhost:8080/a@b", "git@h.example:a/b.git",
		"next page token: " + random, "Your booking reference is " + random, "sha512-" + encoded[:86] + "==", "SHA256:" + encoded[:43],
		encoded, "data:image/png;base64," + encoded[:120], regexp.MustCompile(".{76}").ReplaceAllString(encoded[:800], "$0\n"),
		"AbstractSingletonProxyFactoryBean2Impl", "getElementsByTagNameInTheDocumentOfAUser", "Report_2024_Q1_Final-Version2_ACME_Corp",
		"task-sk-learn-pipeline-for-beginners", "src/components/UserProfile2/AvatarV3/Index",
		"Invalid token: expired", "Wrong password: please try again", "password: must be longer", "the bearer of bad news",
		"Use Bearer authentication", `password = os.getenv("PW")`, "password: string", "PASSWORD=${DB_PASSWORD}", "PWD=/home/a", "PASSWORD= USER=a",
		`{"max_tokens":4096,"progressToken":"abc-123456","token":"ETH","has_password":true,"password":"","boarding_pass":"AB12345"}`,
		`{"key":"PROJ-123456","authorization":"approved","total_tokens":"123456","password_hint":"a pet","public_key":"abc123456"}`,
		`{"properties":{"password":{"type":"string"},"token":{"type":"string"}},"required":["password","token"],"dependentRequired":{"password":["user"]}}`,
	}
	for _, key := range []string{"id", "fileId", "nextCursor", "nextPageToken", "page_token", "idempotency_key", "Idempotency-Key", "hash", "data", "etag", "requestState"} {
		texts = append(texts, `{"`+key+`":"`+random+`"}`, key+"="+random)
	}
	r := plain(t)
	for _, text := range texts {
		if got := r.Text(text); got != text {
			t.Errorf("%.200s\nbecame %.200s", text, got)
		}
		if got := string(r.JSON(rawjson.Quote(text))); got != quote(text) {
			t.Errorf("%.200s\nbecame %.200s", quote(text), got)
		}
	}
}

// Text is read eight bytes at a time, so where a secret stands must not matter.
func TestSecretsAreFoundAtEveryOffset(t *testing.T) {
	r := plain(t)
	for _, secret := range append(slices.Collect(maps.Values(shaped())), "Bearer abcd1234", "bearer abcd1234", "pwd=abc123", "--token abc123", "<ApiKey>abc123</ApiKey>", "curl -u a:abc123") {
		for offset := range 17 {
			for _, padding := range []string{" ", "\n", `" `} {
				before := strings.Repeat(padding, offset)
				want := before + r.Text(secret)
				if got := r.Text(before + secret); got != want || got == before+secret {
					t.Fatalf("%q became %q", before+secret, got)
				}
				if got := rawjson.Text(r.JSON(rawjson.Quote(before + secret))); got != want {
					t.Fatalf("in JSON, %q became %q", before+secret, got)
				}
			}
		}
	}
}

func TestMostRandomKeysAreFound(t *testing.T) {
	source, r, missed := rand.NewChaCha8([32]byte{1}), plain(t), 0
	for range 2000 {
		key := make([]byte, 30)
		_, _ = source.Read(key)
		if text := encoding.StdEncoding.EncodeToString(key); r.Text(text) == text {
			missed++
		}
	}
	if t.Logf("missed %d of 2000", missed); missed > 100 {
		t.Fail()
	}
}

func TestPatternsAndLiterals(t *testing.T) {
	r, err := New([]string{`[A-Z]{8}`, `4\d{15}`, `x*`}, []string{`Bearer pa"ss/wörd`, "2"})
	if err != nil {
		t.Fatal(err)
	}
	got := string(r.JSON([]byte(`["ABCDEFGH 2",4000000000000002,"a pa\"ss\/w\u00f6rd"]`)))
	want := fmt.Sprintf(`["%s 2","%s","a %s"]`,
		placeholder(rulePattern, "ABCDEFGH"), placeholder(rulePattern, "4000000000000002"), placeholder(ruleSecret, `pa"ss/wörd`))
	if got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	if _, err := New([]string{"("}, nil); err == nil {
		t.Error("a broken pattern was accepted")
	}
}

func TestChanges(t *testing.T) {
	change := plain(t).Changes([]byte(`{"result":{"text":"password: X9-hunter2"}}`))
	for path, hidden := range map[string]bool{"users.0.password": true, "api_keys.1": true, "users.0.name": false} {
		from, to := change(path, []byte(`"abc123"`), []byte(`"abc124"`))
		if bytes.Contains(append(from, to...), []byte("abc12")) == hidden {
			t.Errorf("%s: %s to %s", path, from, to)
		}
	}
	if from, to := change("text", []byte(`"hunter2"`), []byte(`"hunter3"`)); bytes.Contains(append(from, to...), []byte("hunter")) {
		t.Errorf("part of a secret was kept: %s to %s", from, to)
	}
}

func FuzzRedact(f *testing.F) {
	for _, secret := range shaped() {
		f.Add(secret)
		f.Add(`{"token":` + quote("a "+secret) + `}`)
	}
	f.Add(`{"a":"{\"password\":1234,\"b\":\"\ud83d\ude00 pwd='x' a://b:c@d Bearer 12345678\"}","password":["x",123]}`)
	f.Add("Authorization: Basic abc\nCookie: a=b\npassword=\\\"x\\\" token: abc123&x=1 literal")
	for _, file := range []string{"secret-forms.txt", "look-alikes.txt"} {
		for _, form := range forms(f, file) {
			f.Add(form.text)
		}
	}
	custom, _ := New([]string{`\d{5}`}, []string{"literal"})
	redactors := []*Redactor{plain(f), custom}
	f.Fuzz(func(t *testing.T, text string) {
		for _, r := range redactors {
			if once := r.Text(text); r.Text(once) != once {
				t.Errorf("%q became %q and then %q", text, once, r.Text(once))
			}
			for _, doc := range [][]byte{[]byte(text), rawjson.Quote(text)} {
				if !rawjson.Valid(doc) {
					continue
				}
				if once := r.JSON(doc); !rawjson.Valid(once) || !bytes.Equal(r.JSON(once), once) {
					t.Errorf("%s became %s and then %s", doc, once, r.JSON(once))
				}
			}
		}
	})
}
