package config

import "testing"

func TestScriptMistakesHaveTheirLine(t *testing.T) {
	for script, want := range map[string]string{
		"{retries: 1}":                                            "2: either calls or a recording",
		"{calls: [a], recording: r}":                              "2: either calls or a recording",
		"{calls: [a], retries: -1}":                               "2: retries must be 0 or more",
		"{calls: [a], on_failure: admitt}":                        `2: did you mean "admit"`,
		"{calls: [a], error_when: '('}":                           "2: error_when",
		"{calls: [{arguments: {}}]}":                              "2: needs a tool",
		"{calls: [{tool: a, arguments: [1]}]}":                    "2: keys and values",
		"{calls: [search], answer: '{result.serch.x}'}":           `2: did you mean "search"`,
		"{calls: [{tool: a, arguments: {x: '{result.2.x}'}}, b]}": "2: names no earlier call",
		"{calls: [a]}\n  upstream_url: http://h\n  mode: mok":     `4: did you mean "mock"`,
		"{calls: [a]}\n  upstream_url: http://h":                  "2: choose with mode",
	} {
		_, err := parse("toolfault.yaml", []byte("llm:\n  script: "+script))
		expectProblems(t, err, want)
	}
}
