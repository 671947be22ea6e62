package fileio

import (
	"encoding/binary"
	"errors"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

func encodeUTF16(s string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(s)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestEveryWayOfSavingGivesTheSameText(t *testing.T) {
	for _, want := range []string{"", "a", "# 設定\nname: café 🛫 \ufffd\n\nseed: 7\n"} {
		for _, end := range []string{"\n", "\r\n", "\r", "\r\r\n"} {
			for _, mark := range []string{"", "\ufeff", "\ufeff\ufeff"} {
				text := mark + strings.ReplaceAll(want, "\n", end)
				for _, saved := range []string{text, encodeUTF16(text, binary.LittleEndian), encodeUTF16(text, binary.BigEndian)} {
					if got, err := DecodeText([]byte(saved)); got != want || err != nil {
						t.Errorf("Decode(%q) = %q, %v", saved, got, err)
					}
				}
			}
		}
	}
}

func TestWhatIsNotTextIsRefusedWithItsLine(t *testing.T) {
	for saved, want := range map[string]string{
		"a: 1\r\nb: caf\xe9\r\n":               "line 2: byte 0xE9",
		"a: 1\nb: 2\nc: \x00\n":                "line 3: the file holds a NUL",
		"\xff\xfe\x00\x00a\x00\x00":            "line 1: the file is encoded as UTF-32",
		"\xff\xfea\x00\n\x00b":                 "line 2: the file's UTF-16 is cut short",
		"\xfe\xff\xff\xfd\x00\n\xdc\x00\x00\n": "line 2: the file's UTF-16 is cut short or damaged",
		"\xff\xfe\x00\xd8a\x00":                "line 1: the file's UTF-16 is cut short or damaged",
	} {
		_, err := DecodeText([]byte(saved))
		if e, ok := errors.AsType[*TextError](err); !ok || !strings.HasPrefix(e.Error(), want) {
			t.Errorf("Decode(%q): %v, want %q", saved, err, want)
		}
	}
}

// FuzzDecode checks that text comes out clean, can be written back, and is the same once it is saved as UTF-16.
func FuzzDecode(f *testing.F) {
	for _, saved := range []string{"a: 1\r\n", "\ufeffé🛫\r\r\n", "\xff\xfea\x00", "\x00a\x00\n", "caf\xe9"} {
		f.Add([]byte(saved))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := DecodeText(data)
		if err != nil {
			if e, ok := errors.AsType[*TextError](err); !ok || e.Line < 1 || e.Line > len(data) {
				t.Fatalf("an error with no line: %v", err)
			}
			return
		}
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\r") || strings.HasPrefix(text, "\ufeff") {
			t.Fatalf("got %q", text)
		}
		if exact, encoding, _ := DecodeTextExact(data); string(encoding.Encode(exact)) != string(data) {
			t.Fatalf("written back, it is %q", encoding.Encode(exact))
		}
		for _, saved := range []string{text, encodeUTF16("\ufeff"+text, binary.LittleEndian), encodeUTF16("\ufeff"+text, binary.BigEndian)} {
			if again, err := DecodeText([]byte(saved)); again != text || err != nil {
				t.Fatalf("%q, saved as %q, gave %q, %v", text, saved, again, err)
			}
		}
	})
}
