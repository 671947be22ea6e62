package bench

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/rawjson"
)

// A content writes the text of a tool's result. Redaction's cost depends on it.
type content struct {
	name  string
	piece func(*rand.Rand) string
}

var (
	prose = content{"prose", sentence}
	// rows is JSON inside the result's string, the densest that servers commonly send.
	rows  = content{"rows", row}
	media = content{"media", func(dice *rand.Rand) string {
		return base64.StdEncoding.EncodeToString([]byte{byte(dice.Uint32()), byte(dice.Uint32()), byte(dice.Uint32())})
	}}
)

var words = strings.Fields("the a of to and in is that for with as on by from at flight booking passenger airport " +
	"departure arrives morning evening cancelled confirmed available baggage terminal connection Madrid Lisbon 12 2026")

func sentence(dice *rand.Rand) string {
	var text strings.Builder
	for range 5 + dice.IntN(15) {
		text.WriteString(words[dice.IntN(len(words))] + " ")
	}
	return strings.TrimSpace(text.String()) + []string{". ", ", ", ". ", ".\n"}[dice.IntN(4)]
}

func row(dice *rand.Rand) string {
	return fmt.Sprintf(`{"id":%d,"flight":"IB%04d","from":"Madrid","departs":"2026-03-%02dT10:00:00Z","price":%.2f,"refundable":%t,"note":%q},`,
		dice.IntN(1e6), dice.IntN(1e4), 1+dice.IntN(28), 500*dice.Float64(), dice.IntN(2) == 0, sentence(dice))
}

// resultFile writes a result of about size bytes, for quickserver.
func (c content) resultFile(b *testing.B, size int) string {
	dice := rand.New(rand.NewPCG(1, 2))
	var text []byte
	for len(text) < size {
		quoted := rawjson.Quote(c.piece(dice))
		text = append(text, quoted[1:len(quoted)-1]...)
	}
	if c.name == rows.name {
		text = fmt.Appendf(nil, "[%s]", text[:len(text)-1])
	}
	path := filepath.Join(b.TempDir(), "result.json")
	if err := os.WriteFile(path, fmt.Appendf(nil, `{"content":[{"type":"text","text":"%s"}]}`, text), 0o600); err != nil {
		b.Fatal(err)
	}
	return path
}
