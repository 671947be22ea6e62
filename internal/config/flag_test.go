package config

import (
	"reflect"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/faults"
)

func TestFaultFlags(t *testing.T) {
	for flag, want := range map[string]faults.Match{"latency": {}, "http_500:get_*": {ToolNamePattern: "get_*"}, "timeout:file:///a": {ToolName: "file:///a"}} {
		if s, err := ParseFaultFlag(flag); err != nil || !reflect.DeepEqual(s.Match, want) {
			t.Errorf("%s: got %+v, %v", flag, s.Match, err)
		}
	}
	for flag, want := range map[string]string{
		"timout":        `unknown fault kind "timout" (did you mean "timeout"?)`,
		"timeout:":      "names no tool after the colon",
		"timeout:a[":    "not a valid glob",
		"latency:500ms": "must be a tool's name",
		"set_fields":    "set_fields needs the values",
		"brownout":      "write --preset brownout",
	} {
		if _, err := ParseFaultFlag(flag); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", flag, err, want)
		}
	}
}
