package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// rounds gives each workload about 200 calls, enough to tell a rate of 0.3 from 0.2 or 0.4.
const rounds = 30

// A workload is a real server on fresh files, and calls that don't depend on
// each other, so that each write leaves its own trace on disk.
type workload struct {
	server server
	steps  []step
}

type step struct {
	request request
	// onDisk reports whether the write took effect. It is nil for a read.
	onDisk func() bool
	// refused marks a write that the server itself rejects.
	refused bool
}

func (w workload) calls() []request {
	var calls []request
	for _, s := range w.steps {
		calls = append(calls, s.request)
	}
	return calls
}

func filesystemWorkload(t *testing.T) workload {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w := workload{server: server{Command: npmProgram(t, "server-filesystem", root)}}
	for i := range rounds {
		path := func(name string) string { return filepath.Join(root, fmt.Sprint(name, i)) }
		edit := func(name, from string) request {
			return toolCall("edit_file", object{"path": path(name), "edits": []object{{"oldText": from, "newText": "final"}}})
		}
		for _, name := range []string{"edited", "unmatched", "source", "read"} {
			writeFile(t, path(name), "draft")
		}
		w.steps = append(w.steps,
			step{request: toolCall("write_file", object{"path": path("new"), "content": "fresh"}), onDisk: holds(path("new"), "fresh")},
			step{request: toolCall("create_directory", object{"path": path("folder")}), onDisk: exists(path("folder"))},
			step{request: edit("edited", "draft"), onDisk: holds(path("edited"), "final")},
			step{request: edit("unmatched", "absent"), onDisk: holds(path("unmatched"), "final"), refused: true},
			step{request: toolCall("move_file", object{"source": path("source"), "destination": path("moved")}), onDisk: exists(path("moved"))},
			step{request: toolCall("read_text_file", object{"path": path("read")})},
			step{request: toolCall("get_file_info", object{"path": path("read")})},
		)
	}
	return w
}

func memoryWorkload(t *testing.T) workload {
	t.Helper()
	file := filepath.Join(t.TempDir(), "memory.jsonl")
	w := workload{server: server{Command: npmProgram(t, "server-memory"), Env: map[string]string{"MEMORY_FILE_PATH": file}}}
	var stored strings.Builder
	for i := range rounds {
		name := func(role string) string { return fmt.Sprintf("%s-%02d", role, i) }
		observe := func(entity, fact string) request {
			return toolCall("add_observations", object{"observations": []object{{"entityName": entity, "contents": []string{fact}}}})
		}
		for _, role := range []string{"kept", "doomed"} {
			fmt.Fprintf(&stored, `{"type":"entity","name":%q,"entityType":"city","observations":[]}`+"\n", name(role))
		}
		entities := []object{{"name": name("new"), "entityType": "city", "observations": []string{}}}
		relations := []object{{"from": name("kept"), "to": name("kept"), "relationType": name("twinned")}}
		survives := holds(file, name("doomed"))
		w.steps = append(w.steps,
			step{request: toolCall("create_entities", object{"entities": entities}), onDisk: holds(file, name("new"))},
			step{request: toolCall("create_relations", object{"relations": relations}), onDisk: holds(file, name("twinned"))},
			step{request: observe(name("kept"), name("sunny")), onDisk: holds(file, name("sunny"))},
			step{request: observe(name("absent"), name("rainy")), onDisk: holds(file, name("rainy")), refused: true},
			step{request: toolCall("delete_entities", object{"entityNames": []string{name("doomed")}}), onDisk: func() bool { return !survives() }},
			step{request: toolCall("search_nodes", object{"query": name("kept")})},
			step{request: toolCall("open_nodes", object{"names": []string{name("kept")}})},
		)
	}
	writeFile(t, file, stored.String())
	return w
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func holds(path, text string) func() bool {
	return func() bool {
		content, _ := os.ReadFile(path)
		return strings.Contains(string(content), text)
	}
}

func exists(path string) func() bool {
	return func() bool {
		_, err := os.Stat(path)
		return err == nil
	}
}
