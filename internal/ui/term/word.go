package term

import (
	"fmt"
	"runtime"
	"strings"
	"unicode/utf8"
)

// ShellWord writes text so that this system's shell takes it as one word, for a
// command that a user is to copy. The word is one line, and safe to print.
func ShellWord(text string) string {
	const special = " '\"`$&|;<>()[]{}*?#!^%"
	if runtime.GOOS == "windows" {
		if text = Clean(text); text == "" || strings.ContainsAny(text, special) {
			return `"` + text + `"`
		}
		return text
	}
	switch {
	case Clean(text) != text:
		// Unlike $'...', this works in every shell.
		return `"$(printf %b ` + singleQuoted(octalEscaped(text)) + `)"`
	case text == "", text[0] == '~', strings.ContainsAny(text, special+`\`):
		return singleQuoted(text)
	}
	return text
}

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// octalEscaped spells out for printf what can't be printed as it is, such as a line break or a direction mark.
func octalEscaped(text string) string {
	var out strings.Builder
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		text = text[size:]
		if char != `\` && Clean(char) == char {
			out.WriteString(char)
			continue
		}
		for _, b := range []byte(char) {
			fmt.Fprintf(&out, `\0%03o`, b)
		}
	}
	return out.String()
}
