// Package edit edits JSON, JSONC, TOML and YAML files, and leaves every byte outside the edit as it
// was.
//
// Every edit is a splice of the text, which is then parsed again. Unless the
// result means exactly what was asked for, the edit returns an error and leaves
// the document as it was.
package edit

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/toolfault/toolfault/internal/fileio"
)

// A Format is a file's syntax.
type Format string

// The formats. JSON includes JSONC, with its comments and trailing commas.
const (
	JSON Format = "JSON"
	TOML Format = "TOML"
	YAML Format = "YAML"
)

// A Document is a parsed file.
type Document struct {
	name     string
	format   Format
	encoding fileio.Encoding
	text     string // UTF-8 with no byte order mark, and the file's own line ends
	root     *Node
}

// Parse reads data in the format that name's extension gives, or else in the
// one that its content suggests. Errors start with "name:line: ".
func Parse(name string, data []byte) (*Document, error) {
	text, enc, err := fileio.DecodeTextExact(data)
	if err != nil {
		return nil, inFile(name, err)
	}
	d := &Document{name: name, format: formatOf(name, text), encoding: enc, text: text}
	if d.root, err = d.format.read(text); err != nil {
		return nil, inFile(name, err)
	}
	return d, nil
}

// Format returns the document's syntax.
func (d *Document) Format() Format { return d.format }

// Bytes returns the file's content, in the encoding that it came in.
func (d *Document) Bytes() []byte { return d.encoding.Encode(d.text) }

// Root returns the top value. Nodes are snapshots: an edit makes new ones.
func (d *Document) Root() *Node { return d.root }

func (f Format) read(text string) (*Node, error) {
	if len(text) > f.maxMiB()<<20 {
		return nil, fmt.Errorf("the file is larger than %d MiB, the limit for %s", f.maxMiB(), f)
	}
	switch f {
	case TOML:
		return readTOML(newSource(text))
	case YAML:
		return readYAML(newSource(text))
	default:
		return readJSON(newSource(text))
	}
}

func formatOf(name, text string) Format {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".json", ".jsonc":
		return JSON
	case ".toml":
		return TOML
	case ".yaml", ".yml":
		return YAML
	}
	first := text[YAML.skipTrivia(text, 0):]
	switch sign := strings.IndexAny(first, "=:"); {
	case strings.HasPrefix(first, "{"), strings.HasPrefix(first, "/"):
		return JSON
	case strings.HasPrefix(first, "["):
		if _, err := JSON.read(text); err == nil {
			return JSON
		}
		return TOML
	case sign >= 0 && first[sign] == '=':
		return TOML
	}
	return YAML
}

func syntaxError(line int, format Format, reason string) error {
	return &fileio.TextError{Line: line, Reason: fmt.Sprintf("not valid %s: %s", format, reason)}
}

func inFile(name string, err error) error {
	if located, ok := errors.AsType[*fileio.TextError](err); ok {
		return fmt.Errorf("%s:%d: %s", name, located.Line, located.Reason)
	}
	return fmt.Errorf("%s:1: %w", name, err)
}
