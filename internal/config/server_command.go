package config

import (
	"strings"
	"unicode"
)

const escapedPathMessage = `a path holds a control character; inside double quotes \t and \n are escapes, so put a Windows path in single quotes`

func (r *serverReader) path(n node) string {
	path := r.word(n)
	if strings.ContainsFunc(path, unicode.IsControl) {
		n.fail(escapedPathMessage)
	}
	return path
}

func (r *serverReader) readCommand(command, args node) {
	switch {
	case command.shape == absent || command.shape == rejected:
	case command.shape == list && len(command.items) == 0:
		command.fail("the command is empty")
	case command.shape == list:
		r.server.Command = []string{r.path(command.list()[0])}
		r.addArguments(command.list()[1:])
	case args.shape != absent && isProgramPath(command.value):
		r.server.Command = []string{r.path(command)}
	default:
		r.addSplit(command, SplitCommand)
	}
	if args.shape == scalar {
		r.addSplit(args, splitWords)
	} else {
		r.addArguments(args.list())
	}
}

// isProgramPath distinguishes `C:\Program Files\node.exe` from `npx -y`. When args is also given, as
// in an agent's MCP config, a path is only the program, even if it has spaces.
func isProgramPath(command string) bool {
	first, _, _ := strings.Cut(trim(command), " ")
	return strings.ContainsAny(first, `/\`) && !strings.ContainsAny(first, `"'`) &&
		!strings.Contains(command, " -") && !strings.Contains(command, `\ `)
}

func (r *serverReader) addSplit(n node, split func(string) ([]string, error)) {
	if !n.is(scalar, "a list or one string") {
		return
	}
	words, err := split(n.value)
	if err != nil {
		n.fail("%v", err)
	} else if hasEscapedDrive(n.value) {
		n.fail(escapedPathMessage)
	}
	for _, word := range words {
		r.server.Command = append(r.server.Command, r.recordLine(n, word))
	}
}

func (r *serverReader) addArguments(items []node) {
	for _, item := range items {
		if item.shape == absent && item.value == "" {
			item.fail(`an argument is missing; for an empty one write ""`)
		}
		r.server.Command = append(r.server.Command, r.recordLine(item, literal(item)))
	}
}

// literal reads an argument or a variable's value, where ~ and null are text.
func literal(n node) string {
	if n.shape == absent {
		return n.value
	}
	if hasEscapedDrive(n.verbatim()) {
		n.fail(escapedPathMessage)
	}
	return n.value
}

// hasEscapedDrive spots what "C:\tools" becomes in YAML's double quotes.
func hasEscapedDrive(text string) bool {
	for word := range strings.SplitSeq(text, " ") {
		if len(word) > 3 && word[0] >= 'A' && word[0] <= 'Z' && word[1] == ':' && word[2] < ' ' {
			return true
		}
	}
	return false
}
