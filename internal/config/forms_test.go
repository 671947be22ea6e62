package config

import (
	"encoding/binary"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf16"
)

const plainFile = `servers:
  café:
    command: [node, "my server.js", --fast]
scenarios:
  - name: slow
    fault: timeout
    schedule: {probability: 0.3}
  - name: busy
    fault: rate_limit
`

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	with := func(old, other string) string { return strings.ReplaceAll(plainFile, old, other) }
	const command = `[node, "my server.js", --fast]`
	want, _ := json.Marshal(mustParse(t, plainFile))
	for _, form := range []struct{ name, text, problem string }{
		{"BOM", "\ufeff" + plainFile, ""},
		{"UTF-16 LE, as PowerShell saves", inUTF16(binary.LittleEndian, "\ufeff"+with("\n", "\r\n")), ""},
		{"UTF-16 BE", inUTF16(binary.BigEndian, "\ufeff"+plainFile), ""},
		{"UTF-16 with no BOM", inUTF16(binary.LittleEndian, plainFile), ""},
		{"CRLF", with("\n", "\r\n"), ""},
		{"CR", with("\n", "\r"), ""},
		{"no last line end", strings.TrimSpace(plainFile), ""},
		{"trailing blanks", with("\n", " \t\n"), ""},
		{"spaces around colons", with(": ", " :   "), ""},
		{"spaces inside quotes", with("timeout", `" timeout "`), ""},
		{"capital", with("timeout", "Timeout"), ""},
		{"hyphen", with("rate_limit", "rate-limit"), ""},
		{"quoted number", with("0.3", `"0.3"`), ""},
		{"percentage", with("0.3", "30%"), ""},
		{"one string", with(command, `node "my server.js" --fast`), ""},
		{"Windows-1252", with("é", "\xe9"), "2: UTF-8"},
		{"tab", with("    fault: timeout", "\tfault: timeout"), "6: tab"},
		{"percentage with no sign", with("0.3", "30"), "7: write 30%"},
		{"decimal comma", with("0.3", "0,3"), "7: decimal point"},
		{"pipeline", with(command, "node a.js | tee log"), "3: no shell"},
		{"curly quotes", with(command, "node “my server.js”"), "3: curly quotes"},
	} {
		t.Run(form.name, func(t *testing.T) {
			c, err := parse("toolfault.yaml", []byte(form.text))
			if form.problem != "" {
				expectProblems(t, err, form.problem)
			} else if got, _ := json.Marshal(c); string(got) != string(want) {
				t.Errorf("got  %s, %v\nwant %s", got, err, want)
			}
		})
	}
}
