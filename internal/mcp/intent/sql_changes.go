package intent

import (
	"slices"
	"strconv"
	"strings"
)

// sqlChanges describes a statement that writes: one change for each inserted row, or else one in all.
func sqlChanges(statement sqlTokens, writes Answer) []Change {
	statement, _ = statement.cut("returning")
	if statement[0].is("with") {
		if at := statement.find("insert update delete"); at < len(statement) {
			statement = statement[at:]
		}
	}
	switch first := statement[0]; {
	case first.is("insert replace") && statement.find("values value") < len(statement):
		return insertedRows(statement)
	case first.is("mutation") && len(mutations(statement)) > 0:
		return mutations(statement)
	case first.is("update"):
		return []Change{updatedRows(statement)}
	case first.is("delete"):
		_, rest := statement.cut("from")
		c := Change{Operation: "delete " + rest.name(), Verb: Remove, Harmless: yesIf(!statement.has("limit top"))}
		_, condition := rest.cut("where")
		c.addConditions(condition)
		return []Change{c}
	}
	c := Change{Operation: statement[0].text, Unsure: writes == Maybe}
	c.Verb, _ = verbOf([]string{c.Operation})
	if statement[0].is("match") && !statement.has("create +") {
		c.Verb = Set
	}
	// A change of schema or rights either fails the second time, or changes nothing.
	c.Harmless = yesIf(statement[0].is("create alter drop truncate grant revoke") && !statement[1:min(2, len(statement))].has("("))
	if c.Verb == Set || statement.has("merge exists conflict") { // it looks before it adds
		c.Harmless = max(c.Harmless, Maybe)
	}
	for _, t := range statement[1:] {
		if t.literal || isSQLWordByte(t.text[0]) && !t.is("if not exists or replace") {
			c.add("terms", t.text)
		}
	}
	return []Change{c}
}

func insertedRows(statement sqlTokens) (rows []Change) {
	head, rest := statement.cut("values value")
	modifiers, target := head.cut("into")
	values, onConflict := rest.cut("on")
	columns := target.list()
	// What a conflict leads to depends on constraints that we can't see.
	upsert := len(onConflict) > 0 || modifiers.has("replace ignore")
	_, assignments := onConflict.cut("update")
	for _, row := range values.split(",") {
		c := Change{Operation: "insert " + target.name(), Verb: Create, Harmless: yesIf(upsert && !assignments.has("+ - * |"))}
		for i, value := range row.list() {
			column := "column " + strconv.Itoa(i)
			if i < len(columns) {
				column = columns[i].name()
			}
			c.add(column, value.value())
		}
		rows = append(rows, c)
	}
	return rows
}

func updatedRows(statement sqlTokens) Change {
	table, rest := statement[1:].cut("set")
	assignments, condition := rest.cut("where")
	c := Change{Operation: "update " + table.name(), Verb: Set, Harmless: Yes}
	for _, assignment := range assignments.split(",") {
		column, value := assignment.cut("=")
		name := column.name()
		if slices.ContainsFunc(value, func(t sqlToken) bool { return t.names(name) }) {
			c.Verb, c.Harmless = Edit, No
			// stock + 25 and 25.0 + stock are one change.
			var terms []string
			for _, t := range value {
				if !t.is("( ) , . coalesce 0") && !t.names(name) && !t.names(table.name()) {
					terms = append(terms, normalValue(t.text))
				}
			}
			slices.Sort(terms)
			c.add(name, strings.Join(terms, ""))
		} else {
			c.add(name, value.value())
		}
	}
	c.addConditions(condition)
	return c
}

func (c *Change) addConditions(condition sqlTokens) {
	condition, _ = condition.cut("limit order")
	for _, term := range condition.split("and or") {
		column, value := term.cut("= in")
		switch items := value.list(); {
		case len(value) == 0:
			c.add("where", term.value())
		case value[0].is("(") && !value.has("select"):
			for _, item := range items {
				c.add("where "+column.name(), item.value())
			}
		default:
			c.add("where "+column.name(), value.value())
		}
	}
}
