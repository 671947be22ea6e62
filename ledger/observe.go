package ledger

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/toolfault/toolfault/internal/wire"
)

// Observe keeps a reply that describes a server, such as a handshake or a page
// of a list, with the params that asked for it. It passes over a reply that
// says the same as the last one kept for that page, or that isn't JSON.
func (r *Run) Observe(server, method string, params, reply []byte) error {
	if reply = wire.Trim(reply); !wire.Valid(reply) {
		return nil
	}
	message := wire.Parse(reply)
	sum := sha256.Sum256(append(bytes.Clone(message.Result), message.Error...))
	page := fmt.Sprintf("observed %q %q %s", server, method, wire.Field(params, "cursor"))
	err := r.update(page, func(last []byte) ([]byte, error) {
		if bytes.Equal(last, sum[:]) {
			return last, nil
		}
		file, err := openLog(r.path(observedFile))
		if err != nil {
			return nil, err
		}
		e := r.newEvent(observedEvent, r.writer)
		e.text("server", server)
		e.text("method", method)
		e.value("params", params)
		e.json("reply", reply)
		return sum[:], errors.Join(e.writeTo(file), file.Close())
	})
	if err != nil {
		return fmt.Errorf("cannot keep the reply to %s in the ledger: %w", method, err)
	}
	return nil
}

// Observed returns the replies that any process of the run has kept for a server
// and a method, oldest first.
func (r *Run) Observed(server, method string) ([][]byte, error) {
	return readObserved(r.path(observedFile), r.redactor.Text(server), method)
}

func readObserved(path, server, method string) ([][]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var replies [][]byte
	for line := range bytes.Lines(content) {
		// The writer of a torn line hadn't yet marked it as kept, so it comes again.
		if wire.Get(line, "server").Str == server && wire.Get(line, "method").Str == method && isWhole(line) {
			replies = append(replies, wire.Field(line, "reply"))
		}
	}
	return replies, nil
}
