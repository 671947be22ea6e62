package agents

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/toolfault/toolfault/internal/config"
)

// A placeholderSyntax is the set of placeholders that a client expands.
type placeholderSyntax int

const (
	dollarBraces    placeholderSyntax = 1 << iota // ${VAR} and ${VAR:-default}
	dollarName                                    // $VAR
	editorVariables                               // ${env:VAR}, ${workspaceFolder}, ${input:id}
	plainBraces                                   // {env:VAR} and {file:path}
)

// replace replaces each placeholder with the result of with, which gets it both whole and without its
// delimiters.
func (s placeholderSyntax) replace(text string, with func(whole, inner string) string) string {
	var out strings.Builder
	unclosed := len(text) - strings.LastIndexByte(text, '}') - 1
	for text != "" {
		size, inner := 0, ""
		switch {
		case s&(dollarBraces|editorVariables) != 0 && strings.HasPrefix(text, "${"),
			s&plainBraces != 0 && (strings.HasPrefix(text, "{env:") || strings.HasPrefix(text, "{file:")):
			if len(text) > unclosed {
				size = strings.IndexByte(text, '}') + 1
				inner = text[strings.IndexByte(text, '{')+1 : size-1]
			}
		case s&dollarName != 0 && text[0] == '$':
			inner = config.LeadingVariable(text[1:])
			if inner != "" {
				size = 1 + len(inner)
			}
		}
		if size == 0 {
			out.WriteByte(text[0])
			size = 1
		} else {
			out.WriteString(with(text[:size], inner))
		}
		text = text[size:]
	}
	return out.String()
}

func (s placeholderSyntax) occursIn(text string) bool {
	return s.replace(text, func(_, _ string) string { return "" }) != text
}

// An expander fills in placeholders, and remembers the first that it couldn't.
type expander struct {
	syntax          placeholderSyntax
	lookupEnv       func(string) (string, bool)
	workspace, file string
	missing         string
}

func (x *expander) expand(text string) string { return x.syntax.replace(text, x.value) }

func (x *expander) value(whole, inner string) string {
	if name, isEnv := strings.CutPrefix(inner, "env:"); isEnv && x.syntax&(editorVariables|plainBraces) != 0 {
		// These clients read an unset variable as empty.
		value, _ := x.lookupEnv(name)
		return value
	}
	if path, isFile := strings.CutPrefix(inner, "file:"); isFile && x.syntax&(editorVariables|plainBraces) != 0 {
		content, err := readText(resolve(filepath.Dir(x.file), x.expandTilde(path)))
		if err != nil {
			x.miss(fmt.Sprintf("needs %s: %v", whole, err))
		}
		return strings.TrimSpace(content)
	}
	if x.syntax&editorVariables != 0 {
		switch inner {
		case "workspaceFolder", "workspaceRoot":
			return x.workspace
		case "workspaceFolderBasename":
			return filepath.Base(x.workspace)
		case "userHome":
			return homeFolder(x.lookupEnv)
		case "pathSeparator", "/":
			return string(filepath.Separator)
		}
	}
	name, fallback, hasFallback := strings.Cut(inner, ":-")
	if x.syntax&dollarBraces == 0 || config.LeadingVariable(name) != name {
		if strings.Contains(inner, ":") {
			x.miss(fmt.Sprintf("needs %s, which only the agent can fill in", whole))
		}
		return whole
	}
	if value, _ := x.lookupEnv(name); value == "" && hasFallback {
		return fallback
	}
	return x.variable(name)
}

func (x *expander) variable(name string) string {
	value, set := x.lookupEnv(name)
	if !set {
		x.miss(fmt.Sprintf("needs the variable %s, which is not set", name))
	}
	return value
}

func (x *expander) expandTilde(path string) string {
	if startsAtHome(path) {
		return homeFolder(x.lookupEnv) + path[1:]
	}
	return path
}

func startsAtHome(path string) bool {
	return strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`)
}

func (x *expander) miss(reason string) {
	if x.missing == "" {
		x.missing = reason
	}
}
