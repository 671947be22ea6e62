package intent

import (
	"slices"
	"strconv"
	"strings"

	"github.com/toolfault/toolfault/internal/sqltext"
)

// sqlChanges describes a statement that writes: one change for each inserted row, or else one in all.
func sqlChanges(statement sqltext.Tokens, writes Answer) []Change {
	statement, _ = statement.Cut("returning")
	if statement[0].Is("with") {
		if at := statement.Find("insert update delete"); at < len(statement) {
			statement = statement[at:]
		}
	}
	switch first := statement[0]; {
	case first.Is("insert replace") && statement.Find("values value") < len(statement):
		return insertedRows(statement)
	case first.Is("mutation") && len(mutations(statement)) > 0:
		return mutations(statement)
	case first.Is("update"):
		return []Change{updatedRows(statement)}
	case first.Is("delete"):
		_, rest := statement.Cut("from")
		c := Change{Operation: "delete " + rest.Name(), Verb: Remove, Harmless: yesIf(!statement.Has("limit top"))}
		_, condition := rest.Cut("where")
		c.addConditions(condition)
		return []Change{c}
	}
	c := Change{Operation: statement[0].Text, Unsure: writes == Maybe}
	c.Verb, _ = verbOf([]string{c.Operation})
	if statement[0].Is("match") && !statement.Has("create +") {
		c.Verb = Set
	}
	// A change of schema or rights either fails the second time, or changes nothing.
	c.Harmless = yesIf(statement[0].Is("create alter drop truncate grant revoke") && !statement[1:min(2, len(statement))].Has("("))
	if c.Verb == Set || statement.Has("merge exists conflict") { // it looks before it adds
		c.Harmless = max(c.Harmless, Maybe)
	}
	for _, t := range statement[1:] {
		if t.Literal || t.AsWritten != "" && !t.Is("if not exists or replace") {
			c.add("terms", t.Text)
		}
	}
	return []Change{c}
}

func insertedRows(statement sqltext.Tokens) (rows []Change) {
	head, rest := statement.Cut("values value")
	modifiers, target := head.Cut("into")
	values, onConflict := rest.Cut("on")
	columns := target.List()
	// What a conflict leads to depends on constraints that we can't see.
	upsert := len(onConflict) > 0 || modifiers.Has("replace ignore")
	_, assignments := onConflict.Cut("update")
	for _, row := range values.Split(",") {
		c := Change{Operation: "insert " + target.Name(), Verb: Create, Harmless: yesIf(upsert && !assignments.Has("+ - * |"))}
		for i, value := range row.List() {
			column := "column " + strconv.Itoa(i)
			if i < len(columns) {
				column = columns[i].Name()
			}
			c.add(column, sqlValue(value))
		}
		rows = append(rows, c)
	}
	return rows
}

func updatedRows(statement sqltext.Tokens) Change {
	table, rest := statement[1:].Cut("set")
	assignments, condition := rest.Cut("where")
	c := Change{Operation: "update " + table.Name(), Verb: Set, Harmless: Yes}
	for _, assignment := range assignments.Split(",") {
		column, value := assignment.Cut("=")
		name := column.Name()
		if slices.ContainsFunc(value, func(t sqltext.Token) bool { return t.Names(name) }) {
			c.Verb, c.Harmless = Edit, No
			// stock + 25 and 25.0 + stock are one change.
			var terms []string
			for _, t := range value {
				if !t.Is("( ) , . coalesce 0") && !t.Names(name) && !t.Names(table.Name()) {
					terms = append(terms, normalValue(t.Text))
				}
			}
			slices.Sort(terms)
			c.add(name, strings.Join(terms, ""))
		} else {
			c.add(name, sqlValue(value))
		}
	}
	c.addConditions(condition)
	return c
}

func (c *Change) addConditions(condition sqltext.Tokens) {
	condition, _ = condition.Cut("limit order")
	for _, term := range condition.Split("and or") {
		column, value := term.Cut("= in")
		switch items := value.List(); {
		case len(value) == 0:
			c.add("where", sqlValue(term))
		case value[0].Is("(") && !value.Has("select"):
			for _, item := range items {
				c.add("where "+column.Name(), sqlValue(item))
			}
		default:
			c.add("where "+column.Name(), sqlValue(value))
		}
	}
}
