package textfile

import (
	"encoding/binary"
	"errors"
	"strings"
	"testing"
	"unicode/utf16"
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
					if got, err := Decode([]byte(saved)); got != want || err != nil {
						t.Errorf("Decode(%q) = %q, %v", saved, got, err)
					}
				}
			}
		}
	}
}

func TestWhatIsNotTextIsRefusedWithItsLine(t *testing.T) {
	for saved, want := range map[string]string{
		"a: 1\r\nb: caf\xe9\r\n":    "line 2: byte 0xE9",
		"a: 1\nb: 2\nc: \x00\n":     "line 3: the file holds a NUL",
		"\xff\xfe\x00\x00a\x00\x00": "line 1: the file is encoded as UTF-32",
		"\xff\xfea\x00\n\x00b":      "line 2: the file's UTF-16 is cut short",
		"\xff\xfe\x00\xd8a\x00":     "line 1: the file's UTF-16 is cut short or damaged",
	} {
		_, err := Decode([]byte(saved))
		if e, ok := errors.AsType[*Error](err); !ok || !strings.HasPrefix(e.Error(), want) {
			t.Errorf("Decode(%q): %v, want %q", saved, err, want)
		}
	}
}
