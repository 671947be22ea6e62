package redact

import "slices"

// cues are parts of the words that may announce a secret without a ":" or "=".
// Each is five bytes long, so that a look at every other offset finds it.
var cues = []string{
	"earer", "-BEGI", "passw", "passp", "passc", "pass ", "secre", "token",
	"-key ", "_key ", "_key'", "_key\"", "ikey ", "key</",
	"ikey>", "skey>", "ekey>", "tkey>", "_key>", "-key\n", "-key\r",
	"curl ", "mysql", "maria", "login", "s-cli", "mongo", "qlcmd", "ldaps", "ldapm", "qlplu", "rauth",
	"ified", "@tcp(", "@unix", "thin:", "5432:", "hooks",
}

const (
	cueHashBits = 11
	// goldenRatio spreads the values that it multiplies.
	goldenRatio = 0x9e3779b1
)

// A cueTable holds the first and the last four bytes of each cue, each in a slot of its own.
type cueTable struct {
	multiplier uint32
	slots      [1 << cueHashBits]uint32
}

var cueParts = func() *cueTable {
	for multiplier := uint32(goldenRatio); ; multiplier += 2 * goldenRatio % (1 << 32) {
		t := &cueTable{multiplier: multiplier}
		if !slices.ContainsFunc(cues, func(cue string) bool { return !t.add(foldFour(cue)) || !t.add(foldFour(cue[1:])) }) {
			return t
		}
	}
}()

func (t *cueTable) slot(four uint32) *uint32 { return &t.slots[four*t.multiplier>>(32-cueHashBits)] }

func (t *cueTable) has(four uint32) bool { return *t.slot(four) == four }

// add fails if the slot is taken.
func (t *cueTable) add(four uint32) bool {
	if *t.slot(four) == 0 {
		*t.slot(four) = four
	}
	return t.has(four)
}

// foldFour returns four bytes, with letters in lower case.
func foldFour(b string) uint32 {
	const lowerCase = 0x20202020
	return uint32(b[3])<<24 | uint32(b[2])<<16 | uint32(b[1])<<8 | uint32(b[0]) | lowerCase
}

// nextCue returns an offset at or after i where a cue may stand, or the length of text.
func nextCue(text string, i int) int {
	t := cueParts
	for ; i+18 <= len(text); i += 16 {
		b := text[i : i+18]
		if t.has(foldFour(b)) || t.has(foldFour(b[2:])) || t.has(foldFour(b[4:])) || t.has(foldFour(b[6:])) ||
			t.has(foldFour(b[8:])) || t.has(foldFour(b[10:])) || t.has(foldFour(b[12:])) || t.has(foldFour(b[14:])) {
			break
		}
	}
	for ; i+4 <= len(text); i += 2 {
		if t.has(foldFour(text[i : i+4])) {
			return i
		}
	}
	return len(text)
}
