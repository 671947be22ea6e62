package stated

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/sqltext"
)

type table struct {
	columns     []column
	constraints []constraint
}

type column struct {
	name, typeName string
	// spelling is the name as a tool would take it, which keeps the capitals of a quoted "userId".
	spelling string
	isArray  bool
	// own is what its type says by itself, as ENUM('a', 'b'), VARCHAR(9) and UNSIGNED do.
	own Field
}

// A constraint is a CHECK, a UNIQUE or a PRIMARY KEY.
type constraint struct {
	name   string
	fields []Field
	unique []string
	// unread describes it, if any part was not understood.
	unread string
}

func isConstraint(item sqltext.Tokens) bool {
	return item[0].Is("constraint check unique primary foreign exclude fulltext spatial")
}

// add takes an item of CREATE TABLE.
func (t *table) add(tableName string, item sqltext.Tokens) {
	isIndex := item[0].Is("key index") && slices.ContainsFunc(item.List(), func(part sqltext.Tokens) bool { return t.column(part.Name()) != nil }) && !item.Has("check")
	if isConstraint(item) {
		t.addConstraints(tableName, "", item)
	} else if !isIndex {
		t.addColumn(tableName, item)
	}
}

func (t *table) column(name string) *column {
	if i := slices.IndexFunc(t.columns, func(c column) bool { return c.name == name }); i >= 0 {
		return &t.columns[i]
	}
	return nil
}

// addColumn adds a column, or gives one a new type.
func (t *table) addColumn(tableName string, definition sqltext.Tokens) {
	typeName, rest := cutName(definition[1:])
	c := column{name: definition[:1].Name(), typeName: typeName}
	rest = without(rest, "varying")
	// An array's brackets come as an empty pair, after the size if there is one.
	for after := rest; len(after) > 1 && after[0].Is("("); _, after = after.Cut(")") {
		c.isArray = after[1].Is(")")
	}
	if written := definition[0].Text; written != "" && unicode.IsLower(rune(written[0])) {
		c.spelling = written
	}
	if typeName == "enum" {
		c.own.Choices = choicesIn(rest.List())
	}
	if names.Among(typeName, "varchar nvarchar char nchar character") && len(rest) > 1 && rest[0].Is("(") {
		if n, isNumber := number(rest[1].Text); isNumber {
			c.own.Limits = []Limit{{Length, "<=", n}}
		}
	}
	if rest.Find("unsigned") < len(rest) {
		c.own.Limits = []Limit{{Value, ">=", "0"}}
	}
	if old := t.column(c.name); old != nil {
		*old = c
	} else {
		t.columns = append(t.columns, c)
	}
	t.addConstraints(tableName, c.name, definition[1:])
}

// addConstraints reads those of a column or, with no column, of the table. One with no name gets
// PostgreSQL's, by which a later migration may drop it.
func (t *table) addConstraints(tableName, columnName string, tokens sqltext.Tokens) {
	for at := tokens.Find("check unique primary"); at < len(tokens); at = tokens.Find("check unique primary") {
		name, keyword, rest := "", tokens[at], tokens[at+1:]
		if at >= 2 && tokens[at-2].Is("constraint") {
			name = tokens[at-1 : at].Name()
		}
		if keyword.Is("primary") {
			name = cmp.Or(name, tableName+"_pkey")
		}
		switch {
		case keyword.Is("check"):
			t.addCheck(tableName, name, rest)
		case columnName != "":
			t.addUnique(tableName, name, sqltext.Tokens{{Text: "("}, {Text: columnName, Literal: true, QuotedName: true}, {Text: ")"}})
		default:
			t.addUnique(tableName, cmp.Or(name, without(rest[:rest.Find("(")], "key index").Name()), rest)
		}
		tokens = rest
	}
}

func (t *table) addCheck(tableName, name string, tokens sqltext.Tokens) {
	for _, condition := range tokens.List() {
		fields, whole := readCondition(simplified(condition))
		c := constraint{name: name, fields: fields}
		if name == "" && len(fields) > 0 {
			c.name = tableName + "_" + fields[0].Path[0] + "_check"
		}
		if !whole {
			c.unread = "CHECK (" + written(unwrapped(simplified(condition))) + ")"
		}
		t.constraints = append(t.constraints, c)
	}
}

// addUnique reads the list of columns in tokens. Where lower(email) or its first letters are unique,
// so is email.
func (t *table) addUnique(tableName, name string, tokens sqltext.Tokens) {
	c := constraint{}
	for _, part := range tokens.List() {
		part = unwrapped(simplified(part))
		if len(part) > 1 && part[0].Is("lower upper") && part[1].Is("(") {
			part = unwrapped(part[1:])
		}
		if len(part) == 0 || t.column(part[:1].Name()) == nil && len(part) > 1 || part.Has("+ - * / |") {
			c = constraint{unread: "UNIQUE " + written(simplified(tokens))}
			break
		}
		c.unique = append(c.unique, part[:1].Name())
	}
	c.name = cmp.Or(name, tableName+"_"+strings.Join(c.unique, "_")+"_key")
	t.constraints = append(t.constraints, c)
}

func (t *table) dropConstraint(name string) {
	t.constraints = slices.DeleteFunc(t.constraints, func(c constraint) bool { return c.name == name })
}

func (t *table) dropColumn(name string) {
	t.columns = slices.DeleteFunc(t.columns, func(c column) bool { return c.name == name })
	t.constraints = slices.DeleteFunc(t.constraints, func(c constraint) bool {
		return slices.Contains(c.unique, name) || slices.ContainsFunc(c.fields, func(f Field) bool { return f.Path[0] == name })
	})
}

func (t *table) renameColumn(old, name string) {
	if c := t.column(old); c != nil {
		c.name, c.spelling = name, ""
	}
	for _, c := range t.constraints {
		if i := slices.Index(c.unique, old); i >= 0 {
			c.unique[i] = name
		}
		for _, f := range c.fields {
			if f.Path[0] == old {
				f.Path[0] = name
			}
		}
	}
}

func (t *table) subject(name string, types map[string]*Field) (s Subject, unread []string) {
	s = Subject{Label: "table " + name, Noun: name}
	spellings := map[string]string{}
	spelled := func(column string) string { return cmp.Or(spellings[column], column) }
	for _, c := range t.columns {
		spellings[c.name] = c.spelling
		f := *cmp.Or(types[c.typeName], &c.own)
		f.Path = []string{spelled(c.name)}
		if c.isArray {
			f.Path = append(f.Path, Each)
		}
		s.Fields = withField(s.Fields, f)
	}
	for _, c := range t.constraints {
		for _, f := range c.fields {
			f.Path = []string{spelled(f.Path[0])}
			s.Fields = withField(s.Fields, f)
		}
		if unique := slices.Clone(c.unique); unique != nil {
			for i := range unique {
				unique[i] = spelled(unique[i])
			}
			s.Unique = append(s.Unique, unique)
		}
		if c.unread != "" {
			unread = append(unread, c.unread+" of "+name)
		}
	}
	return s, unread
}

// written puts tokens together again, for a message.
func written(tokens sqltext.Tokens) string {
	var text strings.Builder
	for i, t := range tokens {
		joined := i == 0 || t.Is(") , .") || tokens[i-1].Is("( .") || t.Is("= >") && tokens[i-1].Is("< > !")
		if !joined {
			text.WriteByte(' ')
		}
		if isText(t) {
			text.WriteString("'" + t.Text + "'")
		} else {
			text.WriteString(cmp.Or(t.AsWritten, t.Text))
		}
	}
	return text.String()
}
