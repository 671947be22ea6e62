package clients

import (
	"errors"
	"fmt"

	"github.com/toolfault/toolfault/internal/document"
	"github.com/toolfault/toolfault/internal/textfile"
)

const (
	mostServers = 1000
	// mostNamedMiB bounds a file that an entry takes variables or a value from.
	mostNamedMiB = 1
)

var errNoServers = errors.New(`lists no MCP servers; expected a key such as "mcpServers", "servers" or "mcp_servers"`)

// A file is an agent's config.
type file struct {
	path   string
	client client
	doc    *document.Document
}

func read(path string) (*file, error) {
	data, err := textfile.Read(path, document.MostMiB)
	if err != nil {
		return nil, err
	}
	doc, err := document.Parse(path, data)
	if err != nil {
		return nil, err
	}
	c, found := identify(path, doc.Root())
	if !found {
		return nil, fmt.Errorf("%s %w", path, errNoServers)
	}
	f := &file{path, c, doc}
	if count := len(f.entries()); count > mostServers {
		return nil, fmt.Errorf("%s lists %d MCP servers, and the limit is %d", path, count, mostServers)
	}
	return f, nil
}

// readText takes a file that is in no known encoding as it is, as the clients do.
func readText(path string) (string, error) {
	data, err := textfile.Read(path, mostNamedMiB)
	if text, undecodable := textfile.Decode(data); undecodable == nil {
		return text, err
	}
	return string(data), nil
}

func (f *file) root() *document.Node { return f.doc.Root() }

// The functions below take nil for a node that isn't there.

func get(n *document.Node, path ...string) *document.Node {
	for _, key := range path {
		n = n.Get(key)
	}
	return n
}

func isMap(n *document.Node) bool    { return n != nil && n.Kind == document.Object }
func isList(n *document.Node) bool   { return n != nil && n.Kind == document.Array }
func isString(n *document.Node) bool { return n != nil && n.Kind == document.String }

func isNull(n *document.Node) bool {
	return n != nil && n.Kind == document.Other && (n.Text == "null" || n.Text == "~" || n.Text == "")
}

func keys(n *document.Node) []string {
	if n == nil {
		return nil
	}
	return n.Keys
}

func values(n *document.Node) []*document.Node {
	if n == nil {
		return nil
	}
	return n.Items
}

func text(n *document.Node) string {
	if n == nil || isNull(n) {
		return ""
	}
	return n.Text
}

func texts(n *document.Node) (all []string) {
	for _, item := range values(n) {
		all = append(all, text(item))
	}
	return all
}
