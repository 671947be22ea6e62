package interop

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/testkit"
)

// The clients check no types as they run, but an agent that validates replies, or reads a required member, does.
func TestTheMocksRepliesFitTheOfficialClientsTypes(t *testing.T) {
	t.Parallel()
	var source strings.Builder
	source.WriteString(`import type OpenAI from "openai"; import type Anthropic from "@anthropic-ai/sdk";
// The client adds output_text by itself. Members that a type lacks do no harm.
type Wire<T> = T extends (infer E)[] ? Wire<E>[] : T extends object ? { [K in keyof T as K extends "output_text" ? never : K]: Wire<T[K]> } : T;
declare function fits<T>(): <V extends Wire<T>>(value: V) => void;
`)
	for endpoint, types := range map[api.API][2]string{
		api.Chat:      {"OpenAI.ChatCompletion", "OpenAI.ChatCompletionChunk"},
		api.Responses: {"OpenAI.Responses.Response", "OpenAI.Responses.ResponseStreamEvent"},
		api.Messages:  {"Anthropic.Message", "Anthropic.RawMessageStreamEvent"},
	} {
		for _, draft := range []api.Draft{{Text: "Sunny."}, {Text: "No.", Refuses: true}, {Call: &api.ToolCall{Name: "book", Arguments: "{}"}}} {
			body, _ := endpoint.Compose(api.Request{}, draft)
			fmt.Fprintf(&source, "fits<%s>()(%s);\n", types[0], body)
			stream, _ := endpoint.Compose(api.Request{Stream: true, WantsUsage: true}, draft)
			if endpoint == api.Responses { // the other two have no type for an error event
				stream = append(stream, endpoint.FailStream(stream, "")...)
			}
			for event := range api.Events(stream) {
				if event.Data[0] == '{' {
					fmt.Fprintf(&source, "fits<%s>()(%s);\n", types[1], event.Data)
				}
			}
		}
	}
	dir := t.TempDir()
	lendNodeModules(t, dir)
	writeFile(t, filepath.Join(dir, "replies.ts"), source.String())
	cmd := batch(t, []string{node(t), local(t, "node_modules/typescript/bin/tsc"), "--strict", "--noEmit", "--skipLibCheck", "replies.ts"})
	cmd.Dir = dir
	if got := testkit.Run(t, cmd); got.Code != 0 {
		t.Errorf("tsc refuses them:\n%s", got.Stdout)
	}
}
