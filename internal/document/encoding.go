package document

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"

	"github.com/toolfault/toolfault/internal/textfile"
)

// An encoding is what it takes to turn the text back into the file's bytes.
type encoding struct {
	marks string           // byte order marks, of which there can be several
	order binary.ByteOrder // nil for UTF-8
}

// decode accepts what textfile.Decode does, but loses nothing.
func decode(data []byte) (string, encoding, error) {
	if _, err := textfile.Decode(data); err != nil {
		return "", encoding{}, err
	}
	text, order := string(data), byteOrder(data)
	if order != nil {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		text = string(utf16.Decode(units))
	}
	body := strings.TrimLeft(text, "\ufeff")
	return body, encoding{marks: text[:len(text)-len(body)], order: order}, nil
}

// byteOrder takes data that is known to be text, where only UTF-16 has zero bytes.
func byteOrder(data []byte) binary.ByteOrder {
	lean := 0
	for i, b := range data {
		if b == 0 {
			lean += i%2*2 - 1
		}
	}
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte("\xfe\xff")), lean < 0:
		return binary.BigEndian
	case lean > 0:
		return binary.LittleEndian
	}
	return nil
}

func (e encoding) encode(text string) []byte {
	if e.order == nil {
		return []byte(e.marks + text)
	}
	units := utf16.Encode([]rune(e.marks + text))
	data := make([]byte, 2*len(units))
	for i, unit := range units {
		e.order.PutUint16(data[2*i:], unit)
	}
	return data
}
