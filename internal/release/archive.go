package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"
)

// A file is an archive's member. Its name has forward slashes.
type file struct {
	name       string
	content    []byte
	executable bool
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

func byName(a, b file) int { return strings.Compare(a.name, b.name) }

// pack makes a target's archive, which unpacks into one folder of the same name.
func pack(t target, version string, dated time.Time, files []file) (name string, content []byte, err error) {
	folder := strings.Join([]string{"toolfault", version, t.os, t.arch}, "_")
	files = slices.SortedFunc(slices.Values(files), byName)
	for i := range files {
		files[i].name = folder + "/" + files[i].name
	}
	write, extension := writeTarGz, ".tar.gz"
	if t.os == "windows" {
		write, extension = writeZip, ".zip"
	}
	var archive bytes.Buffer
	err = write(&archive, files, dated.UTC())
	return folder + extension, archive.Bytes(), err
}

func writeTarGz(out io.Writer, files []file, dated time.Time) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		if err := archive.WriteHeader(&tar.Header{Name: f.name, Size: int64(len(f.content)), Mode: int64(f.mode()), ModTime: dated}); err != nil {
			return err
		}
		if _, err := archive.Write(f.content); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func writeZip(out io.Writer, files []file, dated time.Time) error {
	archive := zip.NewWriter(out)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: dated}
		header.SetMode(f.mode())
		member, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := member.Write(f.content); err != nil {
			return err
		}
	}
	return archive.Close()
}
