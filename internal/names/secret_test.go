package names

import "testing"

func TestSecretNames(t *testing.T) {
	for _, c := range []struct {
		name            string
		sounds, setting bool
		secrecy         Secrecy
	}{
		{"DB_PASSWORD", true, true, Secret},
		{"clientsecret", true, true, Secret},
		{"X-Api-Key", true, true, Secret},
		{"accessTokens", true, true, Secret},
		{"smtp_pass", true, true, Secret},
		{"pass", true, true, MaybeSecret},
		{"token", true, true, MaybeSecret},
		{"X-JWT", true, true, MaybeSecret},
		{"Proxy-Authorization", true, true, Authorization},
		{"Cookie", true, true, Cookie},
		{"PWD", true, true, PasswordOrDirectory},
		{"nextPageToken", true, false, NotSecret},
		{"total_tokens", true, false, NotSecret},
		{"Idempotency-Key", true, false, NotSecret},
		{"X-Session-Id", true, false, NotSecret},
		{"boarding_pass", true, false, NotSecret},
		{"GITHUB_PAT", true, true, MaybeSecret},
		{"sentryDsn", true, false, NotSecret},
		{"PATH", false, false, NotSecret},
		{"shipping", false, false, NotSecret},
		{"nextCursor", false, false, NotSecret},
		{"", false, false, NotSecret},
	} {
		if sounds, setting, secrecy := SoundsSecret(c.name), SecrecyOfSetting(c.name) != NotSecret, SecrecyOf(c.name); sounds != c.sounds || setting != c.setting || secrecy != c.secrecy {
			t.Errorf("%q: SoundsSecret is %t, as a setting %t and SecrecyOf %d; want %+v", c.name, sounds, setting, secrecy, c)
		}
	}
}

func TestTheQuickCheckPassesEverySecretWord(t *testing.T) {
	for _, w := range secretWords {
		if (w.atEnd != NotSecret || w.secretAfter != "") && !mayEndInSecretWord(w.word) {
			t.Errorf("mayEndInSecretWord lacks the ending of %q", w.word)
		}
	}
}

func TestIsSecretLocation(t *testing.T) {
	for name, want := range map[string]bool{"TOKEN_FILE": true, "--key-path": true, "FILE_TOKEN": false, "DSN_PATH": false, "": false} {
		if got := IsSecretLocation(name); got != want {
			t.Errorf("IsSecretLocation(%q) = %t", name, got)
		}
	}
}
