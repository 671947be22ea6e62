package term

import (
	"runtime"
	"strings"
)

// ShellWord quotes text where this system's shell would not take it as one word,
// for a command that a user is to copy.
func ShellWord(text string) string {
	const special = " \t\n'\"`$&|;<>()[]{}*?#!^%"
	switch {
	case runtime.GOOS == "windows" && strings.ContainsAny(text, special):
		return `"` + text + `"`
	case runtime.GOOS != "windows" && strings.ContainsAny(text, special+`\`):
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	return text
}
