package intent

import (
	"path"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// What the usual programs do. Any other is judged by the words of its name.
const (
	readingPrograms = "cat head tail less more ls ll tree stat file du df pwd cd wc grep egrep fgrep rg ag cut tr uniq nl tac rev column paste join comm " +
		"diff cmp echo printf true false test [ [[ which type whereis whoami id date cal uname hostname uptime free ps top pgrep lsof netstat ss " +
		"printenv export set unset local read sleep wait exit return break continue shift trap basename dirname realpath readlink seq expr bc jq " +
		"md5sum sha1sum sha256sum sha512sum shasum cksum base64 xxd od hexdump strings zcat zgrep fold fmt dig nslookup host ping man journalctl dmesg " +
		"pytest jest vitest mocha rspec phpunit mypy flake8 pylint shellcheck"
	// settingPrograms leave the same state however often they run.
	settingPrograms  = "mkdir touch cp mv ln chmod chown chgrp rsync scp install tar zip unzip gzip gunzip truncate wget mktemp"
	removingPrograms = "rm rmdir unlink shred kill pkill killall"
	mailPrograms     = "mail mailx sendmail mutt msmtp"
	// launchers run the command that follows their own options.
	launchers = "sudo env time timeout nice nohup xargs command exec npx uvx watch"
	shells    = "sh bash zsh dash ssh"
	// interpreters are judged by the script or module that they are given.
	interpreters      = "python python3 node ruby perl php deno source ."
	sqlClients        = "psql sqlite3 mysql mariadb duckdb"
	programsWithVerbs = "git gh glab kubectl helm docker podman aws gcloud az terraform npm pnpm yarn pip pip3 uv go cargo make mvn gradle brew apt apt-get systemctl redis-cli redis"
)

// command reads one simple command, whose input is given where the script holds it.
func (r *shellReader) command(words []string, input string) {
	program, arguments := strings.ToLower(path.Base(words[0])), words[1:]
	operands := slices.DeleteFunc(slices.Clone(arguments), isOption)
	switch {
	case names.Among(program, readingPrograms), len(arguments) == 1 && names.Among(arguments[0], "--version --help"):
	case names.Among(program, launchers):
		isCommand := func(word string) bool {
			return word != "" && !isOption(word) && !names.IsDigit(word[0]) && !strings.ContainsAny(word, "={")
		}
		if at := slices.IndexFunc(arguments, isCommand); at >= 0 && !slices.Contains(arguments[:at], "-v") {
			r.command(arguments[at:], input)
		}
	case names.Among(program, shells) && len(operands) > 0 && (program == "ssh" || hasOption(arguments, 'c', "")):
		r.script(operands[len(operands)-1])
	case program == "find":
		if at := slices.IndexFunc(arguments, func(word string) bool { return names.Among(word, "-exec -execdir -ok") }); at >= 0 && at+1 < len(arguments) {
			r.command(arguments[at+1:], "")
		} else if slices.Contains(arguments, "-delete") {
			r.run(Change{Operation: "rm", Verb: Remove, Harmless: Yes}, operands)
		}
	case program == "tee":
		for _, file := range operands {
			r.writeFile(file, input, hasOption(arguments, 'a', "--append"))
		}
	case names.Among(program, "sed yq") || program == "perl" && hasOption(arguments, 'p', ""):
		if hasOption(arguments, 'i', "--in") {
			// A substitution finds nothing left to replace; an added line is added again.
			substitutes := len(operands) > 0 && strings.HasPrefix(operands[0], "s") && !strings.Contains(operands[0], "&") && !strings.Contains(operands[0], `\n`)
			r.run(Change{Operation: program, Verb: Edit, Harmless: yesIf(substitutes || program == "yq")}, operands)
		}
	case names.Among(program, "awk gawk"):
		if text := strings.Join(arguments, " "); strings.Contains(text, "inplace") || strings.Contains(text, "system(") || strings.Contains(text, `> "`) || strings.Contains(text, `>"`) {
			r.run(Change{Operation: program, Unsure: true}, operands)
		}
	case program == "sort" && !hasOption(arguments, 'o', "--output"), program == "unzip" && hasOption(arguments, 'l', ""),
		program == "crontab" && hasOption(arguments, 'l', ""), program == "tar" && len(arguments) > 0 && strings.HasPrefix(strings.TrimPrefix(arguments[0], "-"), "t"):
	case names.Among(program, settingPrograms), program == "sort":
		r.run(Change{Operation: program, Verb: Set, Harmless: Yes}, operands)
	case names.Among(program, removingPrograms):
		r.run(Change{Operation: program, Verb: Remove, Harmless: Yes}, operands)
	case program == "crontab" && input != "":
		r.writeFile(program, input, true)
	case names.Among(program, mailPrograms) && len(operands) > 0:
		r.run(Change{Operation: program, Verb: Send}, operands)
	case program == "curl":
		r.curl(arguments)
	case names.Among(program, sqlClients):
		r.sqlClient(program, append(operands, input))
	case names.Among(program, programsWithVerbs):
		r.withVerb(program, arguments, operands)
	case names.Among(program, interpreters+" "+shells) && slices.Contains(arguments, "--test"):
	case names.Among(program, interpreters+" "+shells) && len(operands) > 0 && !strings.ContainsAny(operands[0], " \n("):
		r.command(arguments[slices.Index(arguments, operands[0]):], input)
	default:
		r.byName(program, program, append(operands, input))
	}
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") && !strings.Contains(word, "=") }

// hasOption looks for a letter among the short options, or a long one by its start.
func hasOption(arguments []string, short rune, long string) bool {
	return slices.ContainsFunc(arguments, func(word string) bool {
		if strings.HasPrefix(word, "--") {
			return long != "" && strings.HasPrefix(word, long)
		}
		return strings.HasPrefix(word, "-") && strings.ContainsRune(word, short)
	})
}

func (r *shellReader) run(c Change, operands []string) {
	for _, operand := range operands {
		if _, value, isOptionValue := strings.Cut(operand, "="); isOptionValue && strings.HasPrefix(operand, "-") {
			operand = value
		}
		c.add("operands", operand)
	}
	r.change(c)
}

// byName judges a program or a subcommand that is in no list.
func (r *shellReader) byName(operation, name string, operands []string) {
	words, writes := names.LetterWords(name), writesByName(name, Maybe)
	if writes == No || writes == Maybe && hasAny(words, "test tests lint status") {
		return
	}
	verb, _ := verbOf(words)
	r.run(Change{Operation: operation, Verb: verb, Unsure: writes == Maybe, Harmless: min(Maybe, yesIf(verb == Set || verb == Remove || verb == Other || verb == Create && hasAny(words, uniqueThings)))}, operands)
}

// withVerb reads a program such as git or kubectl, whose first operands say what to do.
func (r *shellReader) withVerb(program string, arguments, operands []string) {
	if slices.ContainsFunc(arguments, func(word string) bool { return strings.HasPrefix(word, "--dry-run") }) {
		return
	}
	const verbWithin = 4
	for i, operand := range operands[:min(len(operands), verbWithin)] {
		words, operation := names.LetterWords(operand), program+" "+operand
		switch {
		case strings.ContainsAny(operand, "/. "), operand == "version" && i+1 < len(operands):
		case names.Among(operand, lookingWords+" ps images vet grep shortlog reflog rev-parse rev-list ls-files ls-remote outdated freeze is-active keys ttl hget hgetall lrange smembers"):
			return
		case program == "git" && names.Among(operand, "branch tag remote config") && !hasOption(arguments, 'd', "--delete") &&
			(i == len(operands)-1 || hasOption(arguments, 'l', "--list") || slices.Contains(arguments, "--get")):
			return
		case program == "git" && names.Among(operand, "add push pull fetch checkout switch branch tag init config restore reset"), operand == "apply", operand == "build":
			r.run(Change{Operation: operation, Verb: Set, Harmless: Yes}, operands[i+1:])
			return
		case operand != "run" && (slices.ContainsFunc(words, mayWrite) || hasAny(words, readingVerbs)):
			r.byName(operation, operand, slices.Delete(slices.Clone(operands), i, i+1))
			return
		}
	}
	r.run(Change{Operation: program, Unsure: true}, operands)
}

func (r *shellReader) sqlClient(program string, operands []string) {
	understood := false
	for _, operand := range operands {
		in, isSQL := readSQL(operand)
		for _, c := range in.changes {
			r.change(c)
		}
		understood = understood || isSQL || names.Among(firstOf(strings.Fields(operand)), `.tables .schema \d \dt \l`)
	}
	if !understood {
		r.run(Change{Operation: program, Unsure: true}, operands)
	}
}

func (r *shellReader) curl(arguments []string) {
	var c Change
	method := ""
	for i, word := range arguments {
		value := firstOf(arguments[i+1:])
		switch {
		case word == "-X" || word == "--request":
			method = strings.ToLower(value)
		case strings.HasPrefix(word, "-X"):
			method = strings.ToLower(word[len("-X"):])
		case word == "-G" || word == "--get":
			method = "get"
		case names.Among(word, "-d -F -T --json --form --upload-file") || strings.HasPrefix(word, "--data"):
			if method == "" {
				method = "post"
			}
			if body := []byte(strings.ReplaceAll(value, `\"`, `"`)); rawjson.Valid(body) {
				c.addJSON("", body, nil)
			} else {
				c.add("data", value)
			}
		case word == "-o" || word == "--output":
			r.writeFile(value, "", false)
		case strings.Contains(word, "://") && !strings.ContainsAny(word, " {"):
			c.add("url", word)
		}
	}
	if in, _ := readAction("method", method); in.writes == Yes {
		c.Operation = "curl " + method
		c.setHTTPMethod(method)
		r.change(c)
	}
}
