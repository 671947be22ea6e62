// Package jsonfile stores a value as a JSON file whose member "v" is the version
// of its format. New members don't raise that, since readers pass over them.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/toolfault/toolfault/internal/safefile"
	"github.com/toolfault/toolfault/internal/textfile"
)

// ErrNewer is the error for a file of a later format.
var ErrNewer = errors.New("upgrade toolfault")

// Write saves a value, whole or not at all, in a file that only its owner can read.
func Write[T any](path string, value T) error { return write(path, value, "  ") }

// WriteCompact is Write for others' data, which may be nested so deep that indenting would multiply its size.
func WriteCompact[T any](path string, value T) error { return write(path, value, "") }

func write[T any](path string, value T, indent string) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return safefile.Write(path, text.Bytes(), 0o600)
}

// Read loads a file of a format up to version. Its errors call the content what.
func Read[T any](path, what string, version int) (value T, err error) {
	data, err := content(path)
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return value, fmt.Errorf("there is no %s at %s: %w", what, path, os.ErrNotExist)
	} else if err != nil {
		return value, err
	}
	// A shell may have saved what --json printed in its own encoding.
	text, err := textfile.Decode(data)
	if err != nil {
		return value, fmt.Errorf("%s: %w", path, err)
	}
	data = []byte(text)
	var stamp struct{ V int }
	if json.Unmarshal(data, &stamp) == nil && stamp.V > version {
		return value, fmt.Errorf("%s has format %d, but this toolfault reads only %d; %w", path, stamp.V, version, ErrNewer)
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return value, fmt.Errorf("%s is damaged, or is no %s: %w", path, what, err)
	}
	return value, nil
}

// content limits only what may have no end, since whatever was stored must open.
func content(path string) ([]byte, error) {
	const mostPipedMiB = 256
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return textfile.Read(path, mostPipedMiB)
	}
	return os.ReadFile(path)
}
