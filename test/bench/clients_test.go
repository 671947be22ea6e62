package bench

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/toolfault/toolfault/internal/testkit"
)

// The clients here do the least that they can, since their own cost would hide the difference.

const (
	initialize  = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	listTools   = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
)

func toolCall(id int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"get_report","arguments":{"city":"Madrid","page":%[1]d}}}`, id)
}

func checkResult(reply []byte) error {
	if !bytes.Contains(reply[:min(len(reply), 64)], []byte(`"result":`)) {
		return fmt.Errorf("the reply is %.300s", reply)
	}
	return nil
}

type stdioClient struct {
	b     *testing.B
	cmd   *exec.Cmd
	in    io.WriteCloser
	out   *bufio.Reader
	calls int
}

// launch starts cmd and returns at its first reply. The caller gives the
// buffer, which must hold any reply, so that making it isn't timed.
func launch(b *testing.B, cmd *exec.Cmd, buffer *bufio.Reader) *stdioClient {
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		b.Fatal(err)
	}
	buffer.Reset(out)
	c := &stdioClient{b: b, cmd: cmd, in: in, out: buffer}
	c.ask(initialize)
	return c
}

// connect launches cmd and lists its tools, as an agent does before it calls.
func connect(b *testing.B, cmd *exec.Cmd) *stdioClient {
	c := launch(b, cmd, bufio.NewReaderSize(nil, 2<<20))
	b.Cleanup(c.close)
	c.ask(initialized + "\n" + listTools)
	return c
}

func (c *stdioClient) ask(request string) {
	_, writeErr := io.WriteString(c.in, request+"\n")
	reply, readErr := c.out.ReadSlice('\n')
	if err := errors.Join(writeErr, readErr, checkResult(reply)); err != nil {
		c.b.Fatal(err)
	}
}

func (c *stdioClient) call() time.Duration {
	c.calls++
	request, start := toolCall(1+c.calls), time.Now()
	c.ask(request)
	return time.Since(start)
}

func (c *stdioClient) close() {
	_ = c.in.Close() // it may be closed already
	if err := c.cmd.Wait(); err != nil {
		c.b.Error(err)
	}
}

// An httpLoad is a number of connections that each make one call after another.
type httpLoad struct {
	b           *testing.B
	url         string
	connections int
	client      *http.Client
	calls       int
}

func newHTTPLoad(b *testing.B, to *testkit.Shim, connections int) *httpLoad {
	l := &httpLoad{b: b, url: to.URL + "/mcp", connections: connections}
	l.client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}
	b.Cleanup(l.client.CloseIdleConnections)
	var reply bytes.Buffer
	if err := errors.Join(l.ask(initialize, &reply), l.ask(listTools, &reply)); err != nil {
		b.Fatal(err)
	}
	return l
}

func (l *httpLoad) ask(request string, reply *bytes.Buffer) error {
	response, err := l.client.Post(l.url, "application/json", strings.NewReader(request))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply.Reset()
	_, err = reply.ReadFrom(response.Body)
	return errors.Join(err, checkResult(reply.Bytes()))
}

// run makes so many calls on each connection, and returns the time for each call of all.
func (l *httpLoad) run(each int) time.Duration {
	var connections sync.WaitGroup
	start := time.Now()
	for range l.connections {
		first := 2 + l.calls
		l.calls += each
		connections.Go(func() {
			var reply bytes.Buffer
			for id := first; id < first+each; id++ {
				if err := l.ask(toolCall(id), &reply); err != nil {
					l.b.Error(err)
					return
				}
			}
		})
	}
	connections.Wait()
	return time.Since(start) / time.Duration(each*l.connections)
}
