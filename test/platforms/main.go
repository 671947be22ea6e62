// Command platforms checks that the module and its tests would compile for other systems:
//
//	go run ./test/platforms windows darwin
//
// It reads only the declarations of dependencies, which go vet would first compile for each system.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: platforms GOOS...")
	}
	c := checker{positions: token.NewFileSet(), parsed: map[string]*ast.File{}}
	for _, system := range os.Args[1:] {
		if err := c.check(system); err != nil {
			log.Fatalf("on %s:\n%v", system, err)
		}
	}
}

// A listed package is what go list says of one.
type listed struct {
	// ImportPath has a suffix in brackets if the package is built for a test.
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
	DepOnly         bool
}

type checker struct {
	positions *token.FileSet
	parsed    map[string]*ast.File
}

func (c checker) check(system string) error {
	list := exec.Command("go", "list", "-deps", "-test", "-json=ImportPath,Dir,GoFiles,ImportMap,DepOnly", "./...")
	list.Env, list.Stderr = append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0"), os.Stderr
	out, err := list.Output()
	if err != nil {
		return err
	}
	checked := map[string]*types.Package{"unsafe": types.Unsafe}
	// Each package comes after those that it imports.
	for packages := json.NewDecoder(bytes.NewReader(out)); packages.More(); {
		var p listed
		if err := packages.Decode(&p); err != nil {
			return err
		}
		if p.ImportPath == "unsafe" || strings.HasSuffix(p.ImportPath, ".test") {
			continue
		}
		if checked[p.ImportPath], err = c.typesOf(p, imports{p.ImportMap, checked}); err != nil {
			return err
		}
	}
	return nil
}

func (c checker) typesOf(p listed, known imports) (*types.Package, error) {
	var files []*ast.File
	for _, name := range p.GoFiles {
		path := filepath.Join(p.Dir, name)
		if c.parsed[path] == nil {
			file, err := parser.ParseFile(c.positions, path, nil, parser.SkipObjectResolution)
			if err != nil {
				return nil, err
			}
			c.parsed[path] = file
		}
		files = append(files, c.parsed[path])
	}
	var problems []error
	config := types.Config{Importer: known, IgnoreFuncBodies: p.DepOnly, Error: func(err error) { problems = append(problems, err) }}
	path, _, _ := strings.Cut(p.ImportPath, " ")
	checked, _ := config.Check(path, c.positions, files, nil)
	return checked, errors.Join(problems...)
}

// imports finds what one package imports.
type imports struct {
	renamed map[string]string
	checked map[string]*types.Package
}

func (i imports) Import(path string) (*types.Package, error) {
	if actual, ok := i.renamed[path]; ok {
		path = actual
	}
	if p := i.checked[path]; p != nil {
		return p, nil
	}
	return nil, fmt.Errorf("go list did not name %s", path)
}
