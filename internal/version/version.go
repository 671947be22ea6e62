// Package version says which toolfault this is.
package version

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"strings"
	"time"
)

const module = "github.com/toolfault/toolfault"

// stamped is a release's version. The linker sets it, as .goreleaser.yaml says.
var stamped string

// Info describes a build. What the go command did not record is zero.
type Info struct {
	// Version is the release's, else the module's, else "devel".
	Version   string    `json:"version"`
	Revision  string    `json:"revision,omitempty"`
	Committed time.Time `json:"committed,omitzero"`
	// Dirty is set if the checkout had changes that Revision lacks.
	Dirty bool   `json:"dirty"`
	Go    string `json:"go"`
	OS    string `json:"os"`
	Arch  string `json:"arch"`
}

// Current describes the running build.
func Current() Info {
	build, _ := debug.ReadBuildInfo()
	return describe(stamped, cmp.Or(build, &debug.BuildInfo{}))
}

func describe(stamped string, build *debug.BuildInfo) Info {
	info := Info{Go: runtime.Version(), OS: runtime.GOOS, Arch: runtime.GOARCH}
	// In a program that imports our packages, the main module and its checkout are not ours.
	for _, dependency := range build.Deps {
		if dependency.Path == module {
			info.Version = dependency.Version
		}
	}
	if build.Main.Path == module {
		info.Version = build.Main.Version
		for _, setting := range build.Settings {
			switch setting.Key {
			case "vcs.revision":
				info.Revision = setting.Value
			case "vcs.time":
				info.Committed, _ = time.Parse(time.RFC3339, setting.Value)
			case "vcs.modified":
				info.Dirty = setting.Value == "true"
			}
		}
	}
	info.Version = cmp.Or(stamped, strings.Trim(info.Version, "()"), "devel")
	return info
}

// String describes the build in one line. It does not repeat the revision or
// "dirty" where the version, as a pseudo-version does, already has them.
func (i Info) String() string {
	const shortHashLength = 12
	var details []string
	if short := i.Revision[:min(len(i.Revision), shortHashLength)]; !strings.Contains(i.Version, short) {
		details = append(details, short)
	}
	if i.Dirty && !strings.HasSuffix(i.Version, "+dirty") {
		details = append(details, "dirty")
	}
	return i.Version + " (" + strings.Join(append(details, i.Go, i.OS+"/"+i.Arch), ", ") + ")"
}
