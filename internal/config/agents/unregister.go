package agents

import "strings"

// Unregister takes the shim out of the named servers of a config, or of all.
func Unregister(path string, servers []string) (*Change, error) {
	return change(path, servers, func(e entry) (o Outcome) {
		o.Status, o.Detail = e.unregister()
		return o
	})
}

func (e entry) unregister() (Status, string) {
	line, _, wrapped := e.shim()
	if !wrapped {
		return Unchanged, "not registered"
	}
	if err := parseUndoNote(line.value("--undo")).checkVersion(); err != nil {
		return Stuck, err.Error()
	}
	unwrap, dropped := e.unwrapLocal, e.droppedFlags(line)
	if len(line.original) == 0 {
		unwrap = e.unwrapRemote
	}
	if err := unwrap(line); err != nil {
		return Stuck, err.Error()
	}
	if len(dropped) > 0 {
		return Unregistered, "these flags went with the shim: " + strings.Join(dropped, ", ")
	}
	return Unregistered, ""
}

// droppedFlags names the wrap flags that the user added and that the unwrapped entry cannot express.
func (e entry) droppedFlags(line shimLine) (names []string) {
	remote := len(line.original) == 0
	for _, o := range line.options {
		kept := o.isManaged() || o.name == "--undo" || remote && e.restoresRemoteFlag(o)
		if !kept {
			names = append(names, o.name)
		}
	}
	return names
}

// restoresRemoteFlag reports whether unwrapRemote turns a flag back into a setting of the entry.
func (e entry) restoresRemoteFlag(o option) bool {
	readsVariables := e.name == codex || e.name == goose
	switch o.name {
	case "--url-env", "--transport":
		return true
	case "--bearer-env":
		return readsVariables
	case "--header-env":
		_, variable, _ := strings.Cut(o.value, "=")
		return e.holdsHeader(variable) || readsVariables && !strings.HasPrefix(variable, headerPrefix)
	}
	return false
}
