package proc

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/toolfault/toolfault/internal/names"
)

// maxBatchLine is the limit of cmd.exe, in UTF-16 units.
const maxBatchLine = 8191

// batchLine returns the command line on which cmd.exe runs a .cmd or .bat file
// such that a script that passes on %*, as npx does, hands over args intact.
func batchLine(script string, args []string) (string, error) {
	var line strings.Builder
	// Extensions on, for the % escape; no !expansion!; no AutoRun; strip just the outer quotes.
	line.WriteString(`cmd.exe /e:on /v:off /d /s /c "`)
	for i, arg := range append([]string{script}, args...) {
		if strings.ContainsAny(arg, "\r\n\x00") {
			return "", fmt.Errorf("argument %d holds a line break or NUL, which Windows cannot pass to %s; run the program behind that script directly", i, script)
		}
		if i > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(batchArgument(arg, i == 0))
	}
	line.WriteByte('"')
	if len(utf16.Encode([]rune(line.String()))) > maxBatchLine {
		return "", fmt.Errorf("the arguments pass the %d characters that Windows allows for %s; shorten them", maxBatchLine, script)
	}
	return line.String(), nil
}

func batchArgument(arg string, alwaysQuote bool) string {
	if !alwaysQuote && arg != "" && !strings.ContainsFunc(arg, needsQuotes) {
		return arg
	}
	quoted := []byte{'"'}
	backslashes := 0
	// A quote doubles the backslashes before it, for the program's own parser.
	writeQuote := func() { quoted = append(append(quoted, strings.Repeat(`\`, backslashes)...), '"') }
	for _, c := range []byte(arg) {
		switch c {
		case '"':
			writeQuote() // "" keeps cmd.exe inside the quotes, where \" would not
		case '%':
			quoted = append(quoted, "%%cd:~,"...) // an empty substring of %cd% breaks up %NAME%
		}
		quoted = append(quoted, c)
		if c == '\\' {
			backslashes++
		} else {
			backslashes = 0
		}
	}
	writeQuote()
	return string(quoted)
}

func needsQuotes(r rune) bool {
	return !names.IsAlphanumeric(r) && !strings.ContainsRune(`-_./:@+`, r)
}
