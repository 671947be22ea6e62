// Command reverseproxy is the floor for an HTTP shim: the standard library's
// proxy in front of a URL.
package main

import (
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
)

func main() {
	target, err := url.Parse(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	// With the default of two, it would spend its time opening connections.
	proxy.Transport = &http.Transport{MaxIdleConnsPerHost: 64}
	fmt.Fprintf(os.Stderr, "listening on http://%s/\n", listener.Addr())
	log.Fatal(http.Serve(listener, proxy))
}
