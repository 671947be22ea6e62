package redact

import (
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// flagValue scans what follows a secret-sounding flag that ends at i, in a command line or a list of arguments.
func (s *scanner) flagValue(text string, i int, secrecy names.Secrecy) {
	if isQuote(at(text, i)) && at(text, i+1) == ',' {
		i += 2
	}
	start := span(text, i, space)
	if strings.HasPrefix(text[start:], "- ") {
		start += len("- ")
	} else if gap := text[i:start]; len(gap) != 1 && !isQuote(at(text, start)) || strings.Contains(gap, "\n") {
		return // a column of a help text, or the next line
	}
	value := text[start:bareEnd(text, start, secrecy)]
	isMetavariable := value != "" && span(value, 0, upper|joiner) == len(value)
	if start > i && at(text, start) != '-' && !isMetavariable {
		s.valueAt(text, start, secrecy)
	}
}

// passwordFlags returns the flags that take a password for one program, and something else for others.
// One that ends in "+" has its value attached, and one that ends in ":" takes user:password.
func passwordFlags(program string) string {
	switch program {
	case "curl":
		return "-u: --user: -U: --proxy-user:"
	case "mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump":
		return "-p+"
	case "login", "sshpass", "mongo", "mongosh", "mongodump", "mongorestore":
		return "-p"
	case "sqlcmd":
		return "-P"
	case "ldapsearch", "ldapmodify":
		return "-w"
	case "redis-cli":
		return "-a"
	}
	return ""
}

// commandLine scans a program's arguments, which start at i, for the first of its passwordFlags.
func (s *scanner) commandLine(text string, i int, flags string) {
	text = text[:min(len(text), i+maxLine)]
	for at(text, i) == ' ' || at(text, i) == '\n' && at(text, spanBack(text, i, space)-1) == '\\' {
		start := i + 1
		i = indexAnyFrom(text, start, " \n")
		argument := text[start:i]
		switch {
		case names.Among(argument, "&& || | ;"):
			return
		case at(argument, 0) != '-':
		case len(argument) > 2 && names.Among(argument[:2]+"+", flags):
			s.valueAt(text, start+2, names.Secret)
			return
		case names.Among(argument, flags) && at(text, i) == ' ' && at(text, i+1) != '-':
			s.valueAt(text, i+1, names.Secret)
			return
		case names.Among(argument+":", flags) && at(text, i) == ' ':
			s.userAndPassword(text, i+1)
			return
		}
	}
}

// userAndPassword scans user:password, or a key that stands in the user's place.
func (s *scanner) userAndPassword(text string, start int) {
	stops := " \r\n\"'`"
	if isQuote(at(text, start)) {
		start, stops = start+1, text[start:start+1]+"\r\n"
	}
	end := indexAnyFrom(text, start, stops)
	user, password, _ := strings.Cut(text[start:end], ":")
	if isGenerated(user) {
		s.keyedValue(text, start, start+len(user), names.Secret)
	}
	s.keyedValue(text, end-len(password), end, names.Secret)
}
