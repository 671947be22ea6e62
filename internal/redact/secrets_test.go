package redact

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

func knowing(t *testing.T, secrets Secrets) *Redactor {
	r, err := New(nil, secrets.Values())
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestCommandsGiveUpTheirSecrets(t *testing.T) {
	for _, line := range []string{
		"--password|%", "--password=%", "-token|%", "--key|%", "--db.pass=%", "--githubPat|%", "--secret-key-base|%", "-e|DB_PW=%",
		"--header|X-Tenant: %", "-H|Authorization: Bearer %", "--header=Cookie: a=1; sid=%", "--dsn|pg://u:%@db/x", "-c|run --x API_KEY=%",
		`--json|{"password":"%"}`,
	} {
		var secrets Secrets
		secrets.AddCommand(strings.Split("prog|"+strings.ReplaceAll(line, "%", "plum-4711"), "|"))
		if got := knowing(t, secrets).Text("saw plum-4711."); got != "saw "+Placeholder("plum-4711")+"." {
			t.Errorf("%s: %s", line, got)
		}
	}
}

func TestSettingsAreNoSecrets(t *testing.T) {
	var secrets Secrets
	secrets.AddCommand(strings.Fields("prog --max-tokens 100000 --token-file tok.txt --key ./a.pem --no-auth server.js --sort-key created_at" +
		" --author someone --token-budget 50000 --session-id abc-123456 --password --verbose --token {prompt}"))
	secrets.AddEnv([]string{"PWD=" + t.TempDir(), "GOOGLE_APPLICATION_CREDENTIALS=" + t.TempDir() + "/a.json", "AUTH_PROVIDER=github", "TOKEN="})
	secrets.AddHeader(http.Header{"Accept": {"application/json"}, "X-Api-Version": {"2024-01-01"}, "User-Agent": {"probe/1.0"}})
	for name, value := range map[string]string{"DATA": t.TempDir(), "AWS_REGION": "eu-west-1", "N": "100000", "API": "https://api.example/v1", "TARGET": "staging"} {
		secrets.AddVariable(name, value)
	}
	if secrets != nil {
		t.Errorf("taken for secrets: %v", secrets)
	}
}

func TestWeakSecretsAreHiddenOnlyWhereTheyWereGiven(t *testing.T) {
	command := []string{"postgres", "--password", "postgres", "--pin=42", "42", "pg://postgres:postgres@db"}
	hidden := Placeholder("postgres")
	want := []string{"postgres", "--password", hidden, "--pin=" + Placeholder("42"), "42", "pg://postgres:" + hidden + "@db"}
	var secrets Secrets
	secrets.AddCommand(command)
	if got := knowing(t, secrets).Command(command); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestSpellingsOfALiteralShareAPlaceholder(t *testing.T) {
	const secret = `p "l"/üm`
	r := knowing(t, Secrets{{"a", secret}, {"b", "ab1c"}, {"c", "billing"}})
	for _, text := range []string{secret, `p \"l\"/üm`, "p+%22l%22%2F%C3%BCm", "p%20%22l%22%2F%C3%BCm"} {
		if got := r.Text(text); got != Placeholder(secret) {
			t.Errorf("%s became %s", text, got)
		}
	}
	if got := r.Text("billing_refund get_billing billing"); got != "billing_refund get_billing "+Placeholder("billing") {
		t.Errorf("a plain word: %s", got)
	}
	if got := r.Text("ab1c, slab1cd"); got != Placeholder("ab1c")+", slab1cd" {
		t.Errorf("a short secret: %s", got)
	}
}

func TestLiteralsAreFoundAtEveryOffset(t *testing.T) {
	for length := 6; length <= 20; length++ {
		secret := "plumkettleandteacups"[:length]
		r := knowing(t, Secrets{{"a", secret}})
		for offset := range 17 {
			if before := strings.Repeat(".", offset); r.Text(before+secret) != before+Placeholder(secret) {
				t.Fatalf("%q was kept", before+secret)
			}
		}
	}
}

func TestKnownSecretsAreFoundWithoutTheirContext(t *testing.T) {
	known := Known{}
	for _, secret := range []string{"AUTH-7Q2X91", "two wörds!", "123"} {
		known.Learn(Placeholder(secret))
		for _, form := range []string{"%", "It is %.", "**%**", "是%。", "“%”, I think"} {
			if got := known.Redact(strings.ReplaceAll(form, "%", secret)); got != strings.ReplaceAll(form, "%", Placeholder(secret)) {
				t.Errorf("%s in %s: %s", secret, form, got)
			}
		}
	}
	if text := "XAUTH-7Q2X91 AUTH-7Q2X912 1,123.50 PR-123 1234"; known.Redact(text) != text {
		t.Errorf("got %s", known.Redact(text))
	}
}
