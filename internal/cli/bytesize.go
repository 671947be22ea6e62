package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const maxByteSize = 1 << 30

// byteSize is a flag such as 64MiB, 500kB or 1024.
type byteSize int

func (*byteSize) Type() string { return "SIZE" }

func (b *byteSize) String() string {
	if *b%(1<<20) == 0 {
		return fmt.Sprintf("%dMiB", *b>>20)
	}
	return strconv.Itoa(int(*b))
}

func (b *byteSize) Set(text string) error {
	units := map[string]float64{
		"": 1, "b": 1, "k": 1 << 10, "kib": 1 << 10, "kb": 1e3, "m": 1 << 20, "mib": 1 << 20, "mb": 1e6, "g": 1 << 30, "gib": 1 << 30, "gb": 1e9,
	}
	text = strings.ToLower(strings.TrimSpace(text))
	digits := strings.TrimRight(text, "kmgib")
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	size := number * units[text[len(digits):]]
	if err != nil || !(size >= 1 && size <= maxByteSize) {
		return errors.New("expected a size between 1 and 1GiB, such as 64MiB")
	}
	*b = byteSize(size)
	return nil
}
