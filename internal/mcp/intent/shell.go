package intent

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/toolfault/toolfault/internal/names"
)

// maxShellDepth bounds commands inside commands, as in ssh host 'sudo sh -c …',
// and maxShellBrackets the nesting that the parser's recursion is given.
const maxShellDepth, maxShellBrackets = 4, 2000

// A shellReader collects what a script writes.
type shellReader struct {
	inside
	depth int
	// guarded is set while reading a command that runs only if a test fails or holds.
	guarded bool
}

// readShell reads a script. A tool that is named after a program, such as
// kubectl, may be given only that program's arguments.
func readShell(script string, tool []string) (_ inside, understood bool) {
	for _, word := range tool {
		if names.Among(word, programsWithVerbs) && !hasAny(tool, "shell bash terminal") && !strings.HasPrefix(strings.TrimSpace(script), word) {
			script = word + " " + script
			break
		}
	}
	var r shellReader
	r.script(script)
	return r.inside, true
}

// shellWords quotes a list of arguments as one command line.
func shellWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

func (r *shellReader) change(c Change) {
	if r.guarded {
		c.Harmless = max(c.Harmless, Maybe)
	}
	r.changes = append(r.changes, c)
	if c.Unsure {
		r.writes = max(r.writes, Maybe)
	} else {
		r.writes = Yes
	}
}

func (r *shellReader) script(script string) {
	var file *syntax.File
	if r.depth < maxShellDepth && strings.Count(script, "(")+strings.Count(script, "{") < maxShellBrackets {
		if parsed, err := syntax.NewParser().Parse(strings.NewReader(script), ""); err == nil {
			file = parsed
		}
	}
	if file == nil {
		c := Change{Operation: "script", Unsure: true}
		c.add("script", script)
		r.change(c)
		return
	}
	r.depth++
	defer func() { r.depth-- }()
	piped := map[*syntax.Stmt]*syntax.Stmt{}
	var guardEnds syntax.Pos
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			if node.Op == syntax.Pipe {
				piped[node.Y] = node.X
			} else if node.Op == syntax.OrStmt && isTest(script, node.X) {
				guardEnds = node.End()
			}
		case *syntax.IfClause:
			guardEnds = node.End()
		case *syntax.Stmt:
			r.guarded = guardEnds.After(node.Pos())
			r.statement(script, node, piped[node])
		}
		return true
	})
}

func isTest(script string, s *syntax.Stmt) bool {
	words := commandWords(script, s)
	return len(words) > 0 && names.Among(words[0], "grep test [")
}

// statement reads a command and its redirections. Its input is from, if that is piped in.
func (r *shellReader) statement(script string, s, from *syntax.Stmt) {
	words := commandWords(script, s)
	input := inputOf(script, s)
	if from != nil {
		input = strings.TrimSpace(printedBy(script, from) + " " + input)
	}
	if len(words) > 0 {
		r.command(words, input)
	}
	for _, redirect := range s.Redirs {
		switch redirect.Op {
		case syntax.RdrOut, syntax.RdrAll, syntax.RdrClob:
			r.writeFile(wordText(script, redirect.Word), outputOf(words, input), false)
		case syntax.AppOut, syntax.AppAll:
			r.writeFile(wordText(script, redirect.Word), outputOf(words, input), true)
		}
	}
}

func (r *shellReader) writeFile(file, content string, appends bool) {
	if strings.HasPrefix(file, "/dev/") {
		return
	}
	c := Change{Operation: "overwrite", Verb: Set, Harmless: Yes}
	if appends {
		c = Change{Operation: "append", Verb: Create}
	}
	c.add("path", file)
	c.add("content", content)
	r.change(c)
}

func commandWords(script string, s *syntax.Stmt) (words []string) {
	if command, isSimple := s.Cmd.(*syntax.CallExpr); isSimple {
		for _, word := range command.Args {
			words = append(words, wordText(script, word))
		}
	}
	return words
}

// inputOf returns a statement's here-document.
func inputOf(script string, s *syntax.Stmt) string {
	for _, redirect := range s.Redirs {
		if redirect.Hdoc != nil {
			return wordText(script, redirect.Hdoc)
		}
		if redirect.Op == syntax.WordHdoc {
			return wordText(script, redirect.Word)
		}
	}
	return ""
}

// printedBy is outputOf for a statement, or the last one of a group.
func printedBy(script string, s *syntax.Stmt) string {
	if group, isGroup := s.Cmd.(*syntax.Subshell); isGroup && len(group.Stmts) > 0 {
		return printedBy(script, group.Stmts[len(group.Stmts)-1])
	}
	return outputOf(commandWords(script, s), inputOf(script, s))
}

// outputOf stands for what a command prints: its text if it only repeats one, or else the command itself.
func outputOf(words []string, input string) string {
	if len(words) > 0 && names.Among(path.Base(words[0]), "echo printf cat") {
		words = slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return names.Among(word, `-e -n %s %s\n`) })
	}
	return strings.TrimSpace(strings.ReplaceAll(strings.Join(words, " "), `\n`, " ") + " " + input)
}

// wordText removes a word's quotes. Expansions stay as they were written.
func wordText(script string, word *syntax.Word) string {
	var text strings.Builder
	var add func(parts []syntax.WordPart)
	add = func(parts []syntax.WordPart) {
		for _, part := range parts {
			switch part := part.(type) {
			case *syntax.Lit:
				text.WriteString(part.Value)
			case *syntax.SglQuoted:
				text.WriteString(part.Value)
			case *syntax.DblQuoted:
				add(part.Parts)
			default:
				text.WriteString(script[min(int(part.Pos().Offset()), len(script)):min(int(part.End().Offset()), len(script))])
			}
		}
	}
	add(word.Parts)
	return text.String()
}
