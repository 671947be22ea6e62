// Command quickserver is an MCP server that costs next to nothing, so that a
// benchmark sees what stands in front of it. It answers every call with the
// result in a file, on stdio or, given "http", on a free loopback port.
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
)

const (
	greeting = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"quick","version":"1"}}`
	tools    = `{"tools":[{"name":"get_report","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]}`
)

type server struct{ result []byte }

func main() {
	result, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if len(os.Args) > 2 {
		log.Fatal(server{result}.listen())
	}
	var reply []byte
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if reply = (server{result}).answer(reply[:0], lines.Bytes()); len(reply) > 0 {
			reply = append(reply, '\n')
			_, _ = os.Stdout.Write(reply)
		}
	}
}

// answer appends the reply to a request whose id comes before its method.
func (s server) answer(reply, request []byte) []byte {
	envelope, method, _ := bytes.Cut(request, []byte(`"method":"`))
	if !bytes.Contains(envelope, []byte(`"id":`)) {
		return reply
	}
	reply = append(append(reply, envelope...), `"result":`...)
	switch {
	case bytes.HasPrefix(method, []byte("initialize")):
		reply = append(reply, greeting...)
	case bytes.HasPrefix(method, []byte("tools/list")):
		reply = append(reply, tools...)
	default:
		reply = append(reply, s.result...)
	}
	return append(reply, '}')
}

func (s server) listen() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "listening on http://%s/\n", listener.Addr())
	return http.Serve(listener, s)
}

func (s server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, _ := io.ReadAll(r.Body)
	reply := s.answer(make([]byte, 0, len(s.result)+64), request)
	if len(reply) == 0 {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(reply)))
	_, _ = w.Write(reply)
}
