package fileio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// A TextError says why a file is not text, and where.
type TextError struct {
	Line   int // counted from 1
	Reason string
}

func (e *TextError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// DecodeText returns data as UTF-8 with no byte order mark and "\n" for every line
// end. It reads UTF-8, and UTF-16 with or without a mark. Other encodings
// can't be told apart, so they give a *TextError.
func DecodeText(data []byte) (string, error) {
	text, _, err := DecodeTextExact(data)
	return unixLines(text), err
}

// An Encoding is what it takes to turn a text back into its file's bytes.
type Encoding struct {
	Marks string           // byte order marks, of which there can be several
	Order binary.ByteOrder // nil for UTF-8
}

// Encode undoes DecodeTextExact.
func (e Encoding) Encode(text string) []byte {
	data := []byte(e.Marks + text)
	if e.Order != nil {
		data, _ = utf16Encoding(e.Order).NewEncoder().Bytes(data) // UTF-16 can hold any text
	}
	return data
}

// DecodeTextExact is DecodeText for a file that will be written again, and so keeps its line ends.
func DecodeTextExact(data []byte) (string, Encoding, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")) {
		return "", Encoding{}, errorAfter("", "the file is encoded as UTF-32; save it as UTF-8")
	}
	marked, order := string(data), utf16Order(data)
	if order != nil {
		var err error
		if marked, err = decodeUTF16(data, order); err != nil {
			return "", Encoding{}, err
		}
	}
	// Tools that add a mark don't always look for one first.
	text := strings.TrimLeft(marked, "\ufeff")
	for i, r := range text {
		switch {
		case r == 0:
			return "", Encoding{}, errorAfter(text[:i], "the file holds a NUL byte, so it is not text or mixes encodings; save it as UTF-8")
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd"):
			return "", Encoding{}, errorAfter(text[:i], fmt.Sprintf("byte 0x%02X is not valid in UTF-8; change the file's encoding to UTF-8", text[i]))
		}
	}
	return text, Encoding{Marks: marked[:len(marked)-len(text)], Order: order}, nil
}

// utf16Order returns nil unless data is UTF-16. Without a mark it goes by the
// zero bytes, which ASCII characters leave on one side of each pair. x/text's
// BOMOverride needs a mark, and doesn't say which encoding it chose.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return binary.BigEndian
	}
	var zeros [2]int
	for i, b := range data {
		if b == 0 {
			zeros[i%2]++
		}
	}
	// UTF-8 may hold a stray NUL, so more than one pair in four must have a zero.
	pairs := len(data) / 2
	enough := pairs / 4
	switch {
	case zeros[1] > max(enough, 2*zeros[0]):
		return binary.LittleEndian
	case zeros[0] > max(enough, 2*zeros[1]):
		return binary.BigEndian
	}
	return nil
}

// utf16Encoding treats byte order marks as text, so that Encoding can keep them.
func utf16Encoding(order binary.ByteOrder) encoding.Encoding {
	if order == binary.BigEndian {
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
}

// decodeUTF16 refuses damaged input. The decoder silently puts U+FFFD in its
// place, so damage shows where the text no longer encodes to the same bytes.
func decodeUTF16(data []byte, order binary.ByteOrder) (string, error) {
	decoder := utf16Encoding(order).NewDecoder()
	text, err := decoder.String(string(data))
	if err != nil {
		return "", err
	}
	encoded := Encoding{Order: order}.Encode(text)
	if bytes.Equal(encoded, data) {
		return text, nil
	}
	intact := 0
	for intact < min(len(data), len(encoded)) && data[intact] == encoded[intact] {
		intact++
	}
	before, _ := decoder.String(string(data[:intact]))
	return "", errorAfter(before, "the file's UTF-16 is cut short or damaged; save it as UTF-8")
}

// unixLines counts CR CR LF, which converting a file twice leaves, as one line end.
func unixLines(text string) string {
	return strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(text)
}

// errorAfter returns an error on the last line of the text that was read.
func errorAfter(read, reason string) error {
	return &TextError{Line: 1 + strings.Count(unixLines(read), "\n"), Reason: reason}
}
