package propose

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/names"
	"github.com/toolfault/toolfault/internal/score/invariant"
	"github.com/toolfault/toolfault/internal/score/propose/stated"
)

// files are the sources that state rules outright.
type files struct {
	paths      []string
	schemas    []stated.File
	scripts    []stated.Script
	invariants []invariant.Invariant
}

// readFiles reads the operands that are OpenAPI, SQL or invariants, and returns the others, which
// name runs.
func readFiles(cfg *config.Config, operands []string) (found files, runs []string, _ error) {
	for n, path := range operands {
		info, err := os.Stat(path)
		extension := strings.ToLower(filepath.Ext(path))
		isOurs := names.Among(extension, ".sql .ddl .yaml .yml")
		// A pipe can be read only once, so it is taken for call records unless its name says otherwise.
		if !isOurs && (err != nil || !info.Mode().IsRegular() || extension == ".jsonl" || info.Size() > stated.MaxMiB<<20) {
			runs = append(runs, path)
			continue
		} else if slices.Contains(operands[:n], path) {
			continue
		}
		data, err := fileio.Read(path, stated.MaxMiB)
		if err != nil {
			return found, nil, err
		}
		if len(bytes.TrimSpace(data)) == 0 && extension != ".sql" { // only a migration may be empty
			return found, nil, fmt.Errorf("%s is empty", path)
		}
		switch taken, err := found.add(cfg, path, data); {
		case err != nil:
			return found, nil, err
		case !taken && isOurs:
			return found, nil, fmt.Errorf("%s is no OpenAPI file, SQL schema or list of invariants", path)
		case !taken:
			runs = append(runs, path)
		default:
			found.paths = append(found.paths, path)
		}
	}
	if found.scripts != nil {
		// They are one database, since a migration may change what an earlier one made.
		schema, err := stated.ReadDDL(found.scripts...)
		if err != nil {
			return found, nil, err
		}
		found.schemas = append(found.schemas, schema)
	}
	return found, runs, nil
}

func (f *files) add(cfg *config.Config, path string, data []byte) (taken bool, err error) {
	text, undecodable := fileio.DecodeText(data)
	if undecodable != nil {
		text = string(data)
	}
	switch kind := kindOf(path, text); {
	case kind == otherFile:
		return false, nil
	case kind == invariantsFile:
		invariants, err := cfg.OfferedInvariants(path, data)
		f.invariants = append(f.invariants, invariants...)
		return true, err
	case undecodable != nil:
		return true, fmt.Errorf("%s: %w", path, undecodable)
	case kind == sqlFile:
		f.scripts = append(f.scripts, stated.Script{Path: path, Text: text})
		return true, nil
	}
	schema, err := stated.ReadOpenAPI(path, text)
	if err != nil {
		return true, fmt.Errorf("%s: %w", path, err)
	}
	f.schemas = append(f.schemas, schema)
	return true, nil
}

type fileKind int

const (
	otherFile fileKind = iota
	openAPIFile
	sqlFile
	invariantsFile
)

// kindOf goes by a file's looks, so that a damaged one gets the error of its own kind.
func kindOf(path, text string) fileKind {
	hasKey := func(key, value string) bool {
		return regexp.MustCompile(`(?m)(^|[{,-])\s*["']?(` + key + `)["']?\s*:[\s\pZ]*` + value).MatchString(text)
	}
	firstLine, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	isRun := gjson.Get(firstLine, "effect").Exists() || gjson.Get(text, "cases").IsArray() && gjson.Get(text, "plan").Exists()
	switch {
	case names.AmongFold(filepath.Ext(path), ".sql .ddl"):
		return sqlFile
	case isRun:
		return otherFile
	case hasKey("openapi|swagger", `["']?\d`):
		return openAPIFile
	case regexp.MustCompile(`(?im)^\s*(create|alter)\s[^:\n]*\btable\b`).MatchString(text):
		return sqlFile
	case hasKey("check|check_expr", ""), strings.TrimSpace(text) == "[]":
		return invariantsFile
	}
	return otherFile
}

// listedRules offers a file's invariants under their own ids. One that is about bare names, as those
// are that ARC mines from assertions, is offered for each write that takes them as arguments.
func listedRules(invariants []invariant.Invariant, tools []*tool) (rules []Candidate) {
	for _, inv := range invariants {
		c := Candidate{ID: inv.ID, Kind: Listed, Statement: cmp.Or(inv.Statement, inv.Check), Check: inv.Check, Evidence: Evidence{Reason: strings.TrimSuffix(inv.Place, ": ")}}
		free, before := invariant.UnknownNames(inv.Check), len(rules)
		for _, t := range tools {
			if t.write && free != nil && !slices.ContainsFunc(free, func(name string) bool { _, takes := t.arguments[name]; return !takes }) {
				rules = append(rules, newCandidate(Listed, t, []string{inv.ID}, fmt.Sprintf("%s, for %s", c.Statement, t.label()),
					namesCheck(t, free, inv.Check), evidenceOf(c.Evidence.Reason, t.usesWith(free[0]))))
			}
		}
		if len(rules) == before {
			rules = append(rules, c)
		}
	}
	return rules
}
