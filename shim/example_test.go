package shim_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/toolfault/toolfault/ledger"
	"github.com/toolfault/toolfault/shim"
)

// A gateway answers 504, so nobody can tell whether the booking landed.
func ExampleWrap() {
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusGatewayTimeout)
	}))
	defer gateway.Close()
	dir, err := os.MkdirTemp("", "run")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	run, err := ledger.Open(dir, ledger.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer run.Close()

	agent := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"book_flight"}}`)
	server := shim.Server{Name: "travel", URL: gateway.URL}
	if _, err := shim.Wrap(context.Background(), server, shim.Options{Run: run}, agent, io.Discard); err != nil {
		log.Panic(err)
	}
	for record, err := range ledger.Read(dir, nil) {
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(record.Tool, record.Effect, record.Truth.Status)
	}
	// Output: book_flight unknown 504
}
