package stated

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/toolfault/toolfault/internal/names"
)

// ReadOpenAPI reads the requests of OpenAPI 3 or Swagger 2, in JSON or YAML.
func ReadOpenAPI(path, text string) (File, error) {
	root, err := parse(path, text)
	if err != nil {
		return File{}, err
	}
	version := cmp.Or(root.get("openapi").text(), root.get("swagger").text())
	if version == "" {
		return File{}, errors.New(`it has no "openapi" or "swagger" version at its top level`)
	}
	file, refs := File{Path: path}, newReferences(root)
	onlyRef := strings.HasPrefix(version, "2") || strings.HasPrefix(version, "3.0")
	for route, item := range root.get("paths").members() {
		item = refs.resolve(item)
		for method, operation := range item.members() {
			if method = strings.ToLower(method); !names.Among(method, "get put post delete patch query") {
				continue
			}
			const maxDepth = 4
			operation, subject := refs.resolve(operation), newOperation(method, route)
			r := schemaReader{references: refs, maxDepth: maxDepth, onlyRef: onlyRef}
			r.readRequest(item, operation)
			if r.visits == maxVisits {
				file.Unread = append(file.Unread, fmt.Sprintf("the rest of %s, after %d schemas", subject.Label, maxVisits))
			}
			subject.Operation, subject.Fields = cmp.Or(operation.get("operationId").text(), subject.Operation), r.fields
			file.Subjects = append(file.Subjects, subject)
		}
	}
	if file.Subjects == nil {
		return File{}, errors.New(`it has no operation under "paths"`)
	}
	file.Unread = append(file.Unread, refs.unread...)
	return file, nil
}

func newOperation(method, route string) Subject {
	s := Subject{Label: strings.ToUpper(method) + " " + route, Method: method, Operation: strings.Join(names.Words(method+" "+route), "_")}
	for part := range strings.SplitSeq(route, "/") {
		if part != "" && part[0] != '{' {
			s.Noun = part
		}
	}
	return s
}

// readRequest puts the body's properties beside the parameters, as tools that are made from operations do.
// Of two with one name, the body's counts before the operation's, and that before the path's.
func (r *schemaReader) readRequest(pathItem, operation value) {
	r.read(schemaIn(r.resolve(operation.get("requestBody"))), nil)
	for _, parameter := range slices.Concat(operation.get("parameters").items(), pathItem.get("parameters").items()) {
		parameter = r.resolve(parameter)
		name, schema := parameter.get("name").text(), schemaIn(parameter)
		switch {
		case parameter.get("in").text() == "body":
			r.read(schema, nil)
		case name == "" || slices.ContainsFunc(r.fields, func(f Field) bool { return f.Path[0] == name }):
		case schema.node == nil:
			r.read(parameter, []string{name}) // Swagger has the keywords in the parameter itself
		default:
			r.read(schema, []string{name})
		}
	}
}

// schemaIn returns the schema of a body or a parameter, and prefers that for JSON.
func schemaIn(holder value) value {
	schema := holder.get("schema")
	for mediaType, content := range holder.get("content").members() {
		if strings.Contains(mediaType, "json") {
			return content.get("schema")
		} else if schema.node == nil {
			schema = content.get("schema")
		}
	}
	return schema
}
