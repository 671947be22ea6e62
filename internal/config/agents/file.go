package agents

import (
	"errors"
	"fmt"

	"github.com/toolfault/toolfault/internal/config/edit"
	"github.com/toolfault/toolfault/internal/fileio"
)

const (
	maxServers = 1000
	// maxReferencedMiB limits the size of a file from which an entry reads variables or a value.
	maxReferencedMiB = 1
)

var errNoServers = errors.New(`lists no MCP servers; expected a key such as "mcpServers", "servers" or "mcp_servers"`)

// A file is an agent's config.
type file struct {
	path   string
	client client
	doc    *edit.Document
}

func read(path string) (*file, error) {
	data, err := fileio.Read(path, edit.MaxMiB)
	if err != nil {
		return nil, err
	}
	doc, err := edit.Parse(path, data)
	if err != nil {
		return nil, err
	}
	c, found := identifyClient(path, doc.Root())
	if !found {
		return nil, fmt.Errorf("%s %w", path, errNoServers)
	}
	f := &file{path, c, doc}
	if count := len(f.entries()); count > maxServers {
		return nil, fmt.Errorf("%s lists %d MCP servers, and the limit is %d", path, count, maxServers)
	}
	return f, nil
}

// readText reads a text file. A file in no known encoding is returned as it is, as the clients do.
func readText(path string) (string, error) {
	data, err := fileio.Read(path, maxReferencedMiB)
	if text, undecodable := fileio.DecodeText(data); undecodable == nil {
		return text, err
	}
	return string(data), nil
}

func (f *file) root() *edit.Node { return f.doc.Root() }

// The functions below take nil for a node that isn't there.

func get(n *edit.Node, path ...string) *edit.Node {
	for _, key := range path {
		n = n.Get(key)
	}
	return n
}

func isMap(n *edit.Node) bool    { return n != nil && n.Kind == edit.Object }
func isList(n *edit.Node) bool   { return n != nil && n.Kind == edit.Array }
func isString(n *edit.Node) bool { return n != nil && n.Kind == edit.String }

func isNull(n *edit.Node) bool {
	return n != nil && n.Kind == edit.Other && (n.Text == "null" || n.Text == "~" || n.Text == "")
}

func keys(n *edit.Node) []string {
	if n == nil {
		return nil
	}
	return n.Keys
}

func values(n *edit.Node) []*edit.Node {
	if n == nil {
		return nil
	}
	return n.Items
}

func text(n *edit.Node) string {
	if n == nil || isNull(n) {
		return ""
	}
	return n.Text
}

func texts(n *edit.Node) (all []string) {
	for _, item := range values(n) {
		all = append(all, text(item))
	}
	return all
}
