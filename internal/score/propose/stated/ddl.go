package stated

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/sqltext"
)

// A Script is a schema, a dump or a migration.
type Script struct{ Path, Text string }

// ReadDDL applies one or more scripts in order, and returns the tables as they stand at the end.
func ReadDDL(scripts ...Script) (File, error) {
	file := File{Path: scripts[0].Path}
	if len(scripts) > 1 {
		file.Path += " to " + scripts[len(scripts)-1].Path
	}
	db := database{tables: map[string]*table{}, types: map[string]*Field{}}
	for _, script := range scripts {
		for statement, err := range sqltext.Statements(script.forward()) {
			if err != nil {
				return File{}, fmt.Errorf("%s: %w", script.Path, err)
			}
			db.apply(statement)
		}
	}
	if len(db.tables) == 0 {
		return File{}, fmt.Errorf("%s: no table is created", file.Path)
	}
	for _, name := range slices.Sorted(maps.Keys(db.tables)) {
		subject, unread := db.tables[name].subject(name, db.types)
		file.Subjects, file.Unread = append(file.Subjects, subject), append(file.Unread, unread...)
	}
	return file, nil
}

// forward leaves out what undoes a migration, be it a file of its own or the second half of one.
func (s Script) forward() string {
	if strings.HasSuffix("."+strings.ToLower(filepath.Base(s.Path)), ".down.sql") {
		return ""
	}
	if down := regexp.MustCompile(`(?im)^--\s*(\+goose |\+migrate |migrate:)down\b`).FindStringIndex(s.Text); down != nil {
		return s.Text[:down[0]]
	}
	return s.Text
}

type database struct {
	tables map[string]*table
	// types holds what each enum and domain says of a column.
	types map[string]*Field
}

func (db database) apply(statement sqltext.Tokens) {
	head, rest := statement.Cut("table type domain index view function procedure trigger publication")
	if len(rest) == 0 || len(head) == 0 {
		return
	}
	kind := statement[len(head)].Text
	rest = without(rest, "if not exists only concurrently")
	name, rest := cutName(rest)
	switch head[0].Text + " " + kind {
	case "create table":
		db.createTable(name, rest)
	case "alter table":
		db.alterTable(name, rest)
	case "drop table":
		delete(db.tables, name)
		for _, other := range rest.Split(",") {
			delete(db.tables, other.Name())
		}
	case "create index":
		if head.Has("unique") {
			db.createUniqueIndex(statement[len(head)+1:], name)
		}
	case "drop index":
		for _, t := range db.tables {
			t.dropConstraint(name)
		}
	case "create type":
		if rest.Has("enum") {
			db.types[name] = &Field{Choices: choicesIn(rest.List())}
		}
	case "alter type":
		db.alterType(name, rest)
	case "create domain":
		var domain table
		domain.addColumn(name, append(sqltext.Tokens{{Text: "value"}}, without(rest, "as")...))
		subject, _ := domain.subject(name, db.types)
		db.types[name] = &subject.Fields[0]
	}
}

func (db database) table(name string) *table {
	db.tables[name] = cmp.Or(db.tables[name], &table{})
	return db.tables[name]
}

func (db database) createTable(name string, rest sqltext.Tokens) {
	if len(rest) == 0 || !rest[0].Is("(") {
		return // it is a copy of a query, or a partition
	}
	db.tables[name] = &table{}
	for _, item := range rest.List() {
		db.tables[name].add(name, item)
	}
}

func (db database) alterTable(name string, actions sqltext.Tokens) {
	t, verb := db.table(name), ""
	for _, action := range without(actions, "with check nocheck").Split(",") {
		// SQL Server gives the verb once for a whole list.
		if action[0].Is("add drop modify change rename alter") {
			verb, action = action[0].Text, action[1:]
		} else if !isConstraint(action) && verb != "drop" {
			continue
		}
		rest := without(action, "column if not exists")
		switch {
		case len(rest) == 0:
		case verb == "add" && rest[0].Is("("):
			for _, item := range rest.List() {
				t.add(name, item)
			}
		case verb == "add":
			t.add(name, rest)
		case verb == "drop" && rest[0].Is("primary"):
			t.dropConstraint(name + "_pkey")
		case verb == "drop" && rest[0].Is("constraint check index key"):
			t.dropConstraint(without(rest[1:], "if exists").Name())
		case verb == "drop":
			t.dropColumn(rest.Name())
		case verb == "modify":
			t.addColumn(name, rest)
		case verb == "change" && len(rest) > 1:
			t.renameColumn(rest.Name(), rest[1:].Name())
			t.addColumn(name, rest[1:])
		case verb == "alter" && rest.Find("type") < len(rest)-1:
			t.addColumn(name, slices.Concat(rest[:1], rest[rest.Find("type")+1:]))
		case verb == "rename" && rest[0].Is("to as"):
			delete(db.tables, name)
			db.tables[rest[1:].Name()] = t
		case verb == "rename":
			old, renamed := rest.Cut("to")
			t.renameColumn(old.Name(), renamed.Name())
		}
	}
}

func (db database) createUniqueIndex(index sqltext.Tokens, name string) {
	_, target := index.Cut("on")
	tableName, rest := cutName(without(target, "only"))
	_, condition := rest.Cut("where")
	t := db.table(tableName)
	// Rows with no value are passed over in any case.
	isWhole := !slices.ContainsFunc(unwrapped(condition).Split("and"), func(term sqltext.Tokens) bool { return nullTest(term, "not null") == "" })
	if isWhole {
		t.addUnique(tableName, name, rest)
	} else {
		t.constraints = append(t.constraints, constraint{name: name, unread: "the partial index " + name})
	}
}

func (db database) alterType(name string, action sqltext.Tokens) {
	enum := db.types[name]
	texts := slices.DeleteFunc(slices.Clone(action), func(t sqltext.Token) bool { return !isText(t) })
	switch {
	case enum == nil || len(action) < 3:
	case action[0].Is("add") && len(texts) > 0 && !slices.Contains(enum.Choices, Choice{Text: texts[0].Text}):
		enum.Choices = append(enum.Choices, Choice{Text: texts[0].Text})
	case action[0].Is("rename") && len(texts) == 2:
		if i := slices.Index(enum.Choices, Choice{Text: texts[0].Text}); i >= 0 {
			enum.Choices[i].Text = texts[1].Text
		}
	case action[0].Is("rename") && action[1].Is("to"):
		db.types[action[2:].Name()] = enum
	}
}

// without leaves out the leading tokens that are among some words.
func without(tokens sqltext.Tokens, words string) sqltext.Tokens {
	for len(tokens) > 0 && tokens[0].Is(words) {
		tokens = tokens[1:]
	}
	return tokens
}

// cutName splits off a name such as public."Orders", and returns its last part.
func cutName(tokens sqltext.Tokens) (name string, rest sqltext.Tokens) {
	end := min(1, len(tokens))
	for end+1 < len(tokens) && tokens[end].Is(".") {
		end += 2
	}
	return tokens[:end].Name(), tokens[end:]
}
