package edit

import (
	"fmt"

	"github.com/toolfault/toolfault/internal/fileio"
)

// MaxMiB is the size limit for a file of any format. It is high because some agents keep their
// history in their JSON config.
const MaxMiB = 32

// MaxDepth keeps recursion, ours and the parsers', far from the stack's limit.
const MaxDepth = 1000

// maxMiB is the size limit for the format. It is lower for YAML, whose values can be counted only
// after they have been loaded into memory.
func (f Format) maxMiB() int {
	if f == JSON {
		return MaxMiB
	}
	return 1
}

// maxValues limits memory use. For TOML it also limits time, since go-toml compares each key with all
// those before it.
func (f Format) maxValues() int {
	if f == TOML {
		return 20_000
	}
	return 250_000
}

func tooDeep(line int) error {
	return &fileio.TextError{Line: line, Reason: fmt.Sprintf("values are nested more than %d deep", MaxDepth)}
}

func (f Format) tooMany(line int) error {
	return &fileio.TextError{Line: line, Reason: fmt.Sprintf("the file holds more than %d values, the limit for %s", f.maxValues(), f)}
}

// checkSize refuses JSON or TOML that would overflow a parser's stack or fill the memory.
func checkSize(s source, f Format) error {
	depth, dots, values := 0, 0, 0
	for i := f.skipTrivia(s.text, 0); i < len(s.text); {
		next := i + 1
		switch s.text[i] {
		case '"', '\'':
			next = skipQuoted(s.text, i, s.text[i:next])
			if f == TOML {
				next = skipTOMLString(s.text, i)
			}
		case '[', '{':
			depth, values = depth+1, values+1
		case ']', '}':
			depth, dots = depth-1, 0
		case '.': // each part of a TOML key is a level too
			if f == TOML {
				dots, values = dots+1, values+1
			}
		case ',', '=':
			dots, values = 0, values+1
		}
		if depth+dots > MaxDepth {
			return tooDeep(s.line(i))
		} else if values > f.maxValues() {
			return f.tooMany(s.line(i))
		}
		i = f.skipTrivia(s.text, next)
	}
	return nil
}
