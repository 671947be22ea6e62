package fileio

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"syscall"
)

// ErrNewer is the error for a file of a later format.
var ErrNewer = errors.New("upgrade toolfault")

// WriteJSON saves a value, whole or not at all, in a file that only its owner can read.
func WriteJSON[T any](path string, value T) error { return writeJSON(path, value, "  ") }

// WriteCompactJSON is WriteJSON for others' data, which may be nested so deep that indenting would multiply its size.
func WriteCompactJSON[T any](path string, value T) error { return writeJSON(path, value, "") }

func writeJSON[T any](path string, value T, indent string) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return Write(path, text.Bytes(), 0o600)
}

// ReadJSON loads a file whose format is no newer than version. The argument what
// names the content in errors, such as "plan".
func ReadJSON[T any](path, what string, version int) (value T, err error) {
	data, err := jsonContent(path)
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return value, fmt.Errorf("there is no %s at %s: %w", what, path, os.ErrNotExist)
	} else if err != nil {
		return value, err
	}
	// A shell may have saved what --json printed in its own encoding.
	text, err := DecodeText(data)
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

// jsonContent limits the size of pipes and devices, which may never end. A regular
// file has no limit, since whatever was stored must open again.
func jsonContent(path string) ([]byte, error) {
	const maxPipedMiB = 256
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return Read(path, maxPipedMiB)
	}
	return os.ReadFile(path)
}
