// Command fakeserver runs package fake as a program. With -remote it is instead
// the stdio end of a server that lives in a test, which can then script it.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"github.com/toolfault/toolfault/internal/testkit/fake"
)

func main() {
	transport := flag.String("transport", "stdio", "stdio, or http or sse on a free loopback port")
	journal := flag.String("journal", os.DevNull, "the file that lists the writes performed")
	remote := flag.String("remote", "", "the address of the test that speaks for this process")
	exit := flag.Int("exit", 0, "the exit code for when the test hangs up")
	noise := flag.Int("stderr", 0, "bytes to write to stderr first")
	stubborn := flag.Bool("stubborn", false, "with -remote, ignore the end of input and signals")
	launch := flag.Bool("launch", false, "run the server as a child, as npx does")
	flag.Parse()

	fmt.Fprint(os.Stderr, strings.Repeat("~", *noise))
	server := &fake.Server{Journal: *journal, Unknown: func(r *fake.Request) { r.Refuse(-32601, "Method not found") }}
	switch {
	case *launch:
		child := exec.Command(os.Args[0], append(os.Args[1:], "-launch=false")...)
		child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
		check(child.Run())
	case *remote != "":
		relay(*remote, *stubborn)
		os.Exit(*exit)
	case fake.Transport(*transport) == fake.Stdio:
		server.ServeLines(os.Stdin, os.Stdout)
	default:
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(err)
		fmt.Fprintf(os.Stderr, "fakeserver: listening on http://%s/mcp\n", listener.Addr())
		check(http.Serve(listener, server.Handler(fake.Transport(*transport))))
	}
}

// relay keeps its connection open for exactly as long as the process lives. So
// the test sees it die, and no process outlives its test.
func relay(address string, stubborn bool) {
	if stubborn {
		signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	}
	conn, err := net.Dial("tcp", address)
	check(err)
	dir, err := os.Getwd()
	check(err)
	check(json.NewEncoder(conn).Encode(fake.Hello{Dir: dir, Env: os.Environ()}))
	go func() {
		if _, err := io.Copy(conn, os.Stdin); err == nil && !stubborn {
			os.Exit(0) // replies still owed are lost, as with many real servers
		}
	}()
	_, _ = io.Copy(os.Stdout, conn)
	_, _ = io.Copy(io.Discard, conn)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
