package stated

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// summary lists all that a file states, in sorted order.
func summary(file File) string {
	var facts []string
	for _, s := range file.Subjects {
		for _, f := range s.Fields {
			var parts []string
			for _, l := range f.Limits {
				parts = append(parts, [...]string{"", "len", "items"}[l.Of]+l.Operator+l.Number)
			}
			for _, c := range f.Choices {
				parts = append(parts, map[bool]string{true: "#"}[c.IsNumber]+c.Text)
			}
			if f.Distinct {
				parts = append(parts, "distinct")
			}
			if parts != nil {
				facts = append(facts, fmt.Sprintf("%s.%s %s", s.Noun, strings.Join(f.Path, "."), strings.Join(parts, ",")))
			}
		}
		for _, columns := range s.Unique {
			facts = append(facts, fmt.Sprint(s.Noun, " unique ", columns))
		}
	}
	slices.Sort(facts)
	return strings.Join(facts, "; ")
}

func readSample(t *testing.T, name string, read func(path, text string) (File, error)) File {
	t.Helper()
	path := filepath.Join("testdata", name)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	file, err := read(path, string(text))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func readSQL(path, text string) (File, error) { return ReadDDL(Script{path, text}) }

// All but the last are as the database's own program wrote them.
func TestOneSchemaInFourDialects(t *testing.T) {
	const want = "bookings unique [user_id flight_id]; bookings.cabin economy,business; bookings.discount >=0,<=100; bookings.price >-0.5; " +
		"bookings.seats >=1,<=9; bookings.status held,it's paid; users unique [email]; users unique [id]; users.name len>=2"
	for _, name := range []string{"pg_dump.sql", "mysqldump.sql", "sqlite.sql", "sqlserver.sql"} {
		file := readSample(t, name, readSQL)
		// The sizes of the texts differ.
		got := regexp.MustCompile(`[\w.]+ len<=\d+(; |$)|len<=\d+,`).ReplaceAllString(summary(file), "")
		if got != want || fmt.Sprint(file.Unread) != "[CHECK (paid <= price) of bookings]" {
			t.Errorf("%s:\n got %s\nwant %s\nunread: %s", name, got, want, file.Unread)
		}
	}
}

func TestChecks(t *testing.T) {
	for check, want := range map[string]string{
		"a > 0 AND (b <= 1e3 AND a IS NOT NULL)": "t.a >0; t.b <=1e3",
		"10 > t.a":                               "t.a <10",
		"a IN (1, -2, NULL)":                     "t.a #1,#-2",
		`a IN ("x", 'y')`:                        "t.a x,y",
		"a\u00a0>\u00a00":                        "t.a >0",
		"a <> ''":                                "t.a len>=1",
		"length(a) = 3":                          "t.a len>=3,len<=3",
		"a IS NULL OR a BETWEEN 01 AND 5":        "t.a >=1,<=5",
		"(a = 1 OR a = 2) OR a IN (3)":           "t.a #1,#2,#3",
		"a > 0 AND a < b":                        "t.a >0?",
		"b IS NULL OR a > 0":                     "?",
		"a < 0 OR a > 5":                         "?",
		"a > 0 AND b > 0 OR a = 0":               "?",
		"NOT a > 0":                              "?",
		"NOT (a > 0 AND b > 0)":                  "?",
		"a NOT IN (1)":                           "?",
		"a NOT BETWEEN 1 AND 5":                  "?",
		"a > 1 - 2":                              "?",
		"a + b > 0":                              "?",
		"a >= '2020'":                            "?",
		"lower(a) IN ('x')":                      "?",
		"a IN (SELECT 1)":                        "?",
		"(a > 0) = (b > 0)":                      "?",
		"a IN (1) = b":                           "?",
		"a = true":                               "?",
		"CASE WHEN b = 1 AND a > 0 AND b < 2 THEN 1 END": "?",
	} {
		file, err := readSQL("", "CREATE TABLE t (a int, b int, CHECK ("+check+"))")
		if got := summary(file) + strings.Repeat("?", len(file.Unread)); got != want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", check, got, err, want)
		}
	}
}

func TestMigrations(t *testing.T) {
	const start = "CREATE TYPE e AS ENUM ('x'); CREATE TABLE IF NOT EXISTS t (a int CHECK (a > 0), b e, c text UNIQUE);\n"
	for change, want := range map[string]string{
		"": "t unique [c]; t.a >0; t.b x",
		"ALTER TABLE t DROP CONSTRAINT IF EXISTS t_a_check, DROP CONSTRAINT t_c_key":           "t.b x",
		"ALTER TABLE t DROP COLUMN a, DROP c; ALTER TYPE e ADD VALUE 'y' BEFORE 'x'":           "t.b x,y",
		"ALTER TABLE t RENAME COLUMN a TO z; ALTER TABLE t RENAME TO u":                        "u unique [c]; u.b x; u.z >0",
		"ALTER TABLE t MODIFY b ENUM('p'), ADD COLUMN d e[], DROP c, DROP a":                   "t.b p; t.d.[] x",
		"ALTER TABLE t ALTER COLUMN b TYPE text, ALTER c SET NOT NULL":                         "t unique [c]; t.a >0",
		"CREATE UNIQUE INDEX i ON t (a) WHERE b = 'x'; CREATE INDEX j ON t (b)":                "t unique [c]; t.a >0; t.b x",
		"CREATE UNIQUE INDEX i ON t (a DESC, b); CREATE UNIQUE INDEX j ON t (a); DROP INDEX j": "t unique [a b]; t unique [c]; t.a >0; t.b x",
		"DROP TABLE t\nCREATE TABLE u (key text PRIMARY KEY, type int)":                        "u unique [key]",
	} {
		file, err := readSQL("", start+change)
		if got := summary(file); got != want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", change, got, err, want)
		}
	}
}

func TestColumns(t *testing.T) {
	for columns, want := range map[string]string{
		"a VARCHAR(9), b character varying(3)[], c nvarchar(max), d numeric(9, 2), e char CHECK (e > 0)": "t.a len<=9; t.b.[] len<=3; t.e >0",
		`"userId" int CHECK ("userId" > 0), "Seat" int, TRIP int, UNIQUE ("userId", "Seat", trip)`:       "t unique [userId seat trip]; t.userId >0",
	} {
		if file, err := readSQL("", "CREATE TABLE t ("+columns+")"); summary(file) != want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", columns, summary(file), err, want)
		}
	}
}

func TestASeriesOfFilesIsOneDatabase(t *testing.T) {
	file, err := ReadDDL(
		Script{"1.sql", "-- +goose Up\nCREATE TABLE t (a int CHECK (a > 0), b int);\n-- +goose Down\nDROP TABLE t;"},
		Script{"2.down.sql", "DROP TABLE t"},
		Script{"2.up.sql", "INSERT INTO t VALUES (1, 2)"},
		Script{"3/down.sql", "DROP TABLE t"},
		Script{"4.sql", "-- migrate:up\nALTER TABLE t DROP CONSTRAINT t_a_check, ADD UNIQUE (b);\n-- migrate:down\nALTER TABLE t DROP b;"},
	)
	if got := summary(file); got != "t unique [b]" || file.Path != "1.sql to 4.sql" || err != nil {
		t.Errorf("got %q in %q, and %v", got, file.Path, err)
	}
}

func TestOneAPIInThreeVersions(t *testing.T) {
	const want = "bookings.bags distinct; bookings.bags.[].kilos <=23; bookings.cabin economy,première; bookings.flight_id len<=6; bookings.price >0.5; bookings.seats >=1,<=9"
	for _, name := range []string{"swagger.json", "openapi.yaml", "openapi31.yaml"} {
		file := readSample(t, name, ReadOpenAPI)
		if got := summary(file); got != want || file.Unread != nil || file.Subjects[0].Operation != "bookFlight" {
			t.Errorf("%s:\n got %s\nwant %s\nunread: %s", name, got, want, file.Unread)
		}
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	const body = "openapi: 3.1.0\npaths: {/a: {post: {requestBody: {$ref: '%s'}}}}\nloop: {$ref: '#/loop'}"
	for text, want := range map[string]string{
		fmt.Sprintf(body, "#/nowhere"):                 "nothing is there",
		fmt.Sprintf(body, "https://schemas.example/a"): "nothing is fetched",
		fmt.Sprintf(body, "absent.yaml#/a"):            "can't read",
		fmt.Sprintf(body, "#/loop"):                    "[] <nil>",
		"// A note\n{\"swagger\": 2, \"paths\": {\"/a\": {\"get\": {\"parameters\": [{\"name\": \"n\", \"maximum\": \"ten\"}]}}}}": "maximum: ten",
		"openapi: 3.1.0\npaths:\n\t/a: {}":       "line 3: the line is indented with a tab",
		"openapi: 3.1.0":                         "no operation",
		"{\"openapi\": \"3.1.0\",\n\"paths\": {": "line 2",
	} {
		if file, err := ReadOpenAPI("api.yaml", text); !strings.Contains(fmt.Sprint(file.Unread, err), want) {
			t.Errorf("%s: got %v and %v, want %s", text, file.Unread, err, want)
		}
	}
	for text, want := range map[string]string{"SELECT 1": "no table", "\nCREATE TABLE t (a int": "line 2: a bracket", "CREATE TABLE t (a text DEFAULT 'x)": "line 1: a quote"} {
		if _, err := readSQL("", text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	samples, _ := filepath.Glob("testdata/*.*")
	for _, path := range samples {
		text, _ := os.ReadFile(path)
		f.Add(strings.ReplaceAll(string(text), "bags.yaml", ""))
	}
	f.Add("CREATE TABLE t (a int); ALTER TABLE t CHANGE a b int, RENAME b TO c, ALTER c TYPE e, ADD (d int), DROP PRIMARY KEY; ALTER TYPE e RENAME TO f")
	f.Fuzz(func(t *testing.T, text string) {
		ddl, _ := readSQL("", text)
		api, _ := ReadOpenAPI("", text)
		for _, s := range append(ddl.Subjects, api.Subjects...) {
			if slices.ContainsFunc(s.Fields, func(f Field) bool { return len(f.Path) == 0 }) {
				t.Errorf("a field of %s has no path", s.Label)
			}
		}
	})
}
