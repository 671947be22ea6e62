package ledger

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/toolfault/toolfault/internal/mcp/wire"
	"github.com/toolfault/toolfault/internal/rawjson"
)

// Observe stores a reply that describes a server, such as a handshake or a page of a list, with the
// params of its request. It skips a reply that equals the last one stored for that page, or that isn't
// JSON.
func (r *Run) Observe(server, method string, params, reply []byte) error {
	message, valid := wire.ParseValid(reply)
	if !valid {
		return nil
	}
	sum := sha256.Sum256(append(bytes.Clone(message.Result), message.Error...))
	page := fmt.Sprintf("observed %q %q %s", server, method, rawjson.Field(params, "cursor"))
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
		e.json("reply", wire.Trim(reply))
		return sum[:], errors.Join(e.writeTo(file), file.Close())
	})
	if err != nil {
		return fmt.Errorf("cannot keep the reply to %s in the ledger: %w", method, err)
	}
	return nil
}

// Observed returns the replies that any process of the run has kept for a server
// and a method, oldest first.
func (r *Run) Observed(server, method string) (replies [][]byte, err error) {
	server = r.redactor.Text(server)
	observations, err := Observations(r.Dir())
	for _, o := range observations {
		if o.Server == server && o.Method == method {
			replies = append(replies, o.Reply)
		}
	}
	return replies, err
}

// An Observation is a kept reply, as a whole JSON-RPC message, and what asked for it.
type Observation struct {
	Server, Method string
	Params, Reply  []byte
	Time           time.Time
}

// Observations returns all that the run in dir has kept with Observe, oldest first.
func Observations(dir string) (observations []Observation, err error) {
	content, err := os.ReadFile(filepath.Join(dir, observedFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for line := range bytes.Lines(content) {
		// A torn line can be skipped. Its writer had not yet marked the reply as stored, so it is
		// written again.
		if len(wire.Trim(line)) > 0 && isWhole(line) {
			observations = append(observations, Observation{
				Server: rawjson.Text(rawjson.Field(line, "server")), Method: rawjson.Text(rawjson.Field(line, "method")),
				Params: rawjson.Field(line, "params"), Reply: rawjson.Field(line, "reply"), Time: time.UnixMicro(rawjson.Get(line, "at_us").Int()),
			})
		}
	}
	return observations, nil
}
