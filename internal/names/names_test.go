package names

import (
	"strings"
	"testing"
	"unicode"
)

func TestWords(t *testing.T) {
	for name, want := range map[string]string{"bookFlight": "book flight", "get_order-ID": "get order id", "créerÉtat2": "créer état2", "__": ""} {
		if got := strings.Join(Words(name), " "); got != want {
			t.Errorf("Words(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestLetterWords(t *testing.T) {
	for name, want := range map[string]string{"s3delete": "s delete", "DBDelete": "db delete", "getURL2": "get url", "42": ""} {
		if got := strings.Join(LetterWords(name), " "); got != want {
			t.Errorf("LetterWords(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestAmongMatchesWholeWords(t *testing.T) {
	for word, want := range map[string]bool{"nothing": true, "not": true, "no": true, "thing": false, "n": false, "": false} {
		if got := Among(word, "nothing not no"); got != want {
			t.Errorf("Among(%q) = %t", word, got)
		}
	}
}

func TestIsUUID(t *testing.T) {
	for text, want := range map[string]bool{
		"0b0e7a52-6c1f-4a55-9d0e-3F1A2B4C5D6E": true,
		"0b0e7a526-c1f-4a55-9d0e-3f1a2b4c5d6e": false,
		"0b0e7a52-6c1f-4a55-9d0e-3f1a2b4c5d6g": false,
		"0b0e7a52-6c1f-4a55-9d0e":              false,
	} {
		if got := IsUUID(text); got != want {
			t.Errorf("IsUUID(%q) = %t", text, got)
		}
	}
}

func TestOnlyASCIIIsALetterOrADigit(t *testing.T) {
	for r := range rune(0x800) {
		ascii := r <= unicode.MaxASCII
		if IsLetter(r) != (ascii && unicode.IsLetter(r)) || IsDigit(r) != (ascii && unicode.IsDigit(r)) {
			t.Errorf("%q: IsLetter is %t, IsDigit %t", r, IsLetter(r), IsDigit(r))
		}
	}
}
