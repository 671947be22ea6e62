package proc

import (
	"strings"
	"testing"
)

func TestBatchLine(t *testing.T) {
	for arg, want := range map[string]string{
		`@scope/pkg@1.2`: `@scope/pkg@1.2`,
		``:               `""`,
		`two words`:      `"two words"`,
		`a&b|c>d^e(f)!g`: `"a&b|c>d^e(f)!g"`,
		`k=v,w`:          `"k=v,w"`,
		`{"a":"b&c"}`:    `"{""a"":""b&c""}"`,
		`C:\my dir\`:     `"C:\my dir\\"`,
		`a\"b`:           `"a\\""b"`,
		`%PATH%`:         `"%%cd:~,%PATH%%cd:~,%"`,
		`é`:              `"é"`,
	} {
		want = `cmd.exe /e:on /v:off /d /s /c ""C:\Program Files\npx.cmd" ` + want + `"`
		if got, err := batchLine(`C:\Program Files\npx.cmd`, []string{arg}); err != nil || got != want {
			t.Errorf("%s:\n got %s, %v\nwant %s", arg, got, err, want)
		}
	}
}

func TestBatchLineRefusesWhatCannotArrive(t *testing.T) {
	for _, arg := range []string{"a\nb", "a\r", "\x00", strings.Repeat("x", maxBatchLine)} {
		if _, err := batchLine("npx.cmd", []string{arg}); err == nil {
			t.Errorf("%.20q was accepted", arg)
		}
	}
}
