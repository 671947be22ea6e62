package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"slices"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func members(t target, archive []byte) (lines []string) {
	add := func(name string, info fs.FileInfo, content io.Reader) {
		lines = append(lines, fmt.Sprintf("%s %v %d %s", name, info.Mode(), info.ModTime().Year(), must(io.ReadAll(content))))
	}
	if t.os == "windows" {
		for _, f := range must(zip.NewReader(bytes.NewReader(archive), int64(len(archive)))).File {
			add(f.Name, f.FileInfo(), must(f.Open()))
		}
		return lines
	}
	reader := tar.NewReader(must(gzip.NewReader(bytes.NewReader(archive))))
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return lines
		}
		add(must(header, err).Name, header.FileInfo(), reader)
	}
}

func TestArchivesUnpackAndRepeat(t *testing.T) {
	dated := time.Date(2026, 3, 3, 10, 0, 0, 0, time.UTC)
	for target, want := range map[target][3]string{
		{"darwin", "arm64"}:  {"toolfault_v1.2.3_darwin_arm64", ".tar.gz", "toolfault"},
		{"windows", "amd64"}: {"toolfault_v1.2.3_windows_amd64", ".zip", "toolfault.exe"},
	} {
		files := []file{{target.program(), []byte("code"), true}, {"docs/a.md", []byte("words"), false}}
		name, archive, err := pack(target, "v1.2.3", dated, files)
		if err != nil || name != want[0]+want[1] {
			t.Fatalf("%s: %q, %v", target, name, err)
		}
		wanted := []string{want[0] + "/docs/a.md -rw-r--r-- 2026 words", want[0] + "/" + want[2] + " -rwxr-xr-x 2026 code"}
		if got := members(target, archive); !slices.Equal(got, wanted) {
			t.Errorf("%s holds %q, want %q", name, got, wanted)
		}
		slices.Reverse(files)
		if _, again, _ := pack(target, "v1.2.3", dated, files); !bytes.Equal(again, archive) {
			t.Errorf("%s differs the second time", name)
		}
	}
}

func TestLicencesAreThoseOfWhatIsLinked(t *testing.T) {
	files, err := linkedLicences(target{runtime.GOOS, runtime.GOARCH})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{
		"go/LICENSE": true, "github.com/spf13/cobra/LICENSE.txt": true, "gopkg.in/yaml.v3/NOTICE": true,
		"pgregory.net/rapid/LICENSE": false, // only tests use it
	} {
		if slices.ContainsFunc(files, func(f file) bool { return f.name == "licenses/"+name && len(f.content) > 0 }) != want {
			t.Errorf("has %s: want %v", name, want)
		}
	}
	empty := t.TempDir()
	if _, err := licencesOf("example.com/bare", empty, empty); err == nil {
		t.Error("a module with no licence passes")
	}
}

func TestFlags(t *testing.T) {
	if all := must(chooseTargets("")); len(all) != 6 {
		t.Errorf("the targets are %v", all)
	}
	if got := must(chooseTargets("linux/arm64,linux/arm64")); !slices.Equal(got, []target{{"linux", "arm64"}}) {
		t.Errorf("-only chose %v", got)
	}
	if _, err := chooseTargets("macos/arm64"); err == nil {
		t.Error("an unknown target passes")
	}
	for version, valid := range map[string]bool{"": true, "v1.1.0-rc.1+b2": true, "../v1": false, "v1 -X": false} {
		if err := checkVersion(version); (err == nil) != valid {
			t.Errorf("-version %q gives %v", version, err)
		}
	}
}
