package stated

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"gopkg.in/yaml.v3"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// A value is a place in a JSON or YAML document. Its node is nil if nothing is there.
type value struct {
	node *yaml.Node
	// file is where its references start from.
	file string
}

// parse reads JSON itself, since YAML refuses some of it, such as an escaped emoji.
func parse(file, text string) (value, error) {
	var jsonErr error
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "//") {
		data := []byte(text)
		if !json.Valid(data) {
			data, jsonErr = hujson.Standardize(data)
		}
		if jsonErr == nil {
			return value{fromJSON([]byte(strings.TrimSpace(string(data)))), file}, nil
		}
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return value{}, nil
		case err != nil && jsonErr != nil:
			return value{}, errors.New(strings.TrimPrefix(jsonErr.Error(), "hujson: "))
		case err != nil:
			line, cause := config.ExplainSyntax(text, err)
			return value{}, fmt.Errorf("line %d: %s", line, cause)
		case document.Content[0].Kind != yaml.ScalarNode:
			return value{document.Content[0], file}, nil
		}
	}
}

func fromJSON(raw []byte) *yaml.Node {
	switch raw[0] {
	case '{', '[':
		node := &yaml.Node{Kind: yaml.SequenceNode}
		rawjson.Members(raw, func(key string, member []byte) {
			if raw[0] == '{' {
				node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key})
			}
			node.Content = append(node.Content, fromJSON(member))
		})
		if raw[0] == '{' {
			node.Kind = yaml.MappingNode
		}
		return node
	case '"':
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: rawjson.Text(raw)}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: string(raw)}
}

func (v value) child(node *yaml.Node) value {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return value{node, v.file}
}

func (v value) is(kind yaml.Kind) bool { return v.node != nil && v.node.Kind == kind }

// members yields a mapping's own keys, and then those that it merges in with "<<".
func (v value) members() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		const maxMerged = 100 // merges may form a circle
		mappings := []value{v}
		for n := 0; n < min(len(mappings), maxMerged); n++ {
			for i := 0; mappings[n].is(yaml.MappingNode) && i+1 < len(mappings[n].node.Content); i += 2 {
				key, member := mappings[n].node.Content[i].Value, v.child(mappings[n].node.Content[i+1])
				if key == "<<" {
					mappings = append(append(mappings, member), member.items()...)
				} else if !yield(key, member) {
					return
				}
			}
		}
	}
}

func (v value) get(key string) value {
	for name, member := range v.members() {
		if name == key {
			return member
		}
	}
	return value{}
}

func (v value) items() (items []value) {
	if v.is(yaml.SequenceNode) {
		for _, node := range v.node.Content {
			items = append(items, v.child(node))
		}
	}
	return items
}

func (v value) text() string {
	if !v.is(yaml.ScalarNode) {
		return ""
	}
	return v.node.Value
}

func (v value) isTrue() bool { return strings.EqualFold(v.text(), "true") }

// references follows $ref, within a file and to the files beside it.
type references struct {
	roots    map[string]value
	followed map[[2]string]value
	// unread names each reference that led nowhere, and each bound that is no number.
	unread []string
}

func newReferences(root value) *references {
	return &references{roots: map[string]value{root.file: root}, followed: map[[2]string]value{}}
}

// target returns what v refers to, or nothing.
func (r *references) target(v value) value {
	ref := v.get("$ref").text()
	target, known := r.followed[[2]string{v.file, ref}]
	if known || ref == "" {
		return target
	}
	target, err := r.follow(v.file, ref)
	if err != nil {
		r.unread = append(r.unread, fmt.Sprintf("$ref %s (%v)", ref, err))
	}
	r.followed[[2]string{v.file, ref}] = target
	return target
}

// resolve follows a chain of references to its end.
func (r *references) resolve(v value) value {
	const maxChain = 20
	for i := 0; i < maxChain && v.get("$ref").text() != ""; i++ {
		v = r.target(v)
	}
	return v
}

func (r *references) follow(from, ref string) (v value, err error) {
	if unescaped, err := url.PathUnescape(ref); err == nil {
		ref = unescaped
	}
	file, pointer, _ := strings.Cut(ref, "#")
	switch {
	case strings.Contains(file, "//"):
		return v, errors.New("nothing is fetched")
	case from == "" && file != "":
		return v, errors.New("it is in another file")
	case file == "":
		file = from
	case !filepath.IsAbs(file):
		file = filepath.Join(filepath.Dir(from), file)
	}
	if v, err = r.root(file); err != nil {
		return v, err
	}
	for _, step := range strings.Split(pointer, "/")[1:] {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(v.items()) {
			v = v.items()[i]
		} else {
			v = v.get(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
	}
	if v.node == nil || pointer != "" && pointer[0] != '/' {
		return value{}, errors.New("nothing is there")
	}
	return v, nil
}

func (r *references) root(file string) (value, error) {
	if root, known := r.roots[file]; known {
		return root, nil
	}
	data, err := fileio.Read(file, MaxMiB)
	if err != nil {
		return value{}, err
	}
	text, err := fileio.DecodeText(data)
	if err == nil {
		r.roots[file], err = parse(file, text)
	}
	return r.roots[file], err
}
