package version

import (
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
)

func TestDescribe(t *testing.T) {
	checkout := []debug.BuildSetting{{Key: "vcs.revision", Value: "0123456789abcdef"}, {Key: "vcs.modified", Value: "true"}}
	own := func(version string, settings []debug.BuildSetting) debug.BuildInfo {
		return debug.BuildInfo{Main: debug.Module{Path: module, Version: version}, Settings: settings}
	}
	for _, c := range []struct {
		stamped string
		build   debug.BuildInfo
		want    string
	}{
		{"v1.2.3", own("v0.0.0-20260303100000-0123456789ab+dirty", checkout), "v1.2.3 (0123456789ab, dirty, "},
		{"", own("v0.0.0-20260303100000-0123456789ab+dirty", checkout), "v0.0.0-20260303100000-0123456789ab+dirty ("},
		{"", own("(devel)", checkout[:1]), "devel (0123456789ab, "},
		{"", own("v1.0.0", nil), "v1.0.0 ("},
		{"", debug.BuildInfo{}, "devel ("},
		{"", debug.BuildInfo{
			Main: debug.Module{Path: "example.com/harness", Version: "v9.0.0"}, Settings: checkout,
			Deps: []*debug.Module{{Path: module, Version: "v1.1.0"}},
		}, "v1.1.0 ("},
	} {
		want := c.want + runtime.Version() + ", " + runtime.GOOS + "/" + runtime.GOARCH + ")"
		if got := describe(c.stamped, &c.build).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// The linker silently ignores a variable that it doesn't find.
func TestTheReleaseConfigStampsThisPackage(t *testing.T) {
	config, err := os.ReadFile("../../.goreleaser.yaml")
	if err != nil {
		t.Fatal(err)
	}
	flag := "-X " + reflect.TypeFor[Info]().PkgPath() + ".stamped="
	if !strings.Contains(string(config), flag) {
		t.Errorf(".goreleaser.yaml lacks %q", flag)
	}
	if stamped != "" {
		t.Errorf("a build that is no release is stamped %q", stamped)
	}
}
