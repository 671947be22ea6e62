package wire

import (
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
)

// NewTransport returns a transport for a relay. It sets no limit on the wait for
// a reply, which is the agent's to set, and asks for no compression.
func NewTransport() *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		DisableCompression:  true,
		MaxIdleConnsPerHost: 64,
		// Under the five seconds of Node and uvicorn: a call sent just as the
		// server closes the connection could only be recorded as unknown.
		IdleConnTimeout: 4 * time.Second,
	}
}

// Decode leaves a response with a plain body, and only such headers as can be passed on.
func Decode(response *http.Response) {
	if isGzip(response.Header) {
		response.Body, response.ContentLength = &gzipBody{ReadCloser: response.Body}, -1
		response.Header.Del("Content-Encoding")
	}
	DropHopHeaders(response.Header)
}

// ReadRequest is ReadBody for a request, whose encoding it undoes and takes out of header.
func ReadRequest(body io.ReadCloser, length int64, header http.Header, limit int) ([]byte, error) {
	if isGzip(header) {
		body, length = &gzipBody{ReadCloser: body}, -1
		header.Del("Content-Encoding")
	} else if encoding := header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		// It might be a call, and none may pass unrecorded.
		return nil, fmt.Errorf("cannot read a request with Content-Encoding %q", encoding)
	}
	content, err := ReadBody(body, length, limit)
	if err != nil {
		return nil, fmt.Errorf("reading the request: %w", err)
	}
	return content, nil
}

func isGzip(header http.Header) bool {
	encoding := header.Get("Content-Encoding")
	return strings.EqualFold(encoding, "gzip") || strings.EqualFold(encoding, "x-gzip")
}

// gzipBody reads the gzip header only when asked, as a quiet stream has none yet.
type gzipBody struct {
	io.ReadCloser
	decoded *gzip.Reader
}

func (b *gzipBody) Read(p []byte) (n int, err error) {
	if b.decoded == nil {
		if b.decoded, err = gzip.NewReader(b.ReadCloser); err != nil {
			return 0, err
		}
	}
	return b.decoded.Read(p)
}

// DropHopHeaders removes the headers that describe one connection or one
// encoding of the body.
func DropHopHeaders(header http.Header) {
	for _, listed := range header["Connection"] {
		for name := range strings.SplitSeq(listed, ",") {
			header.Del(strings.TrimSpace(name))
		}
	}
	for _, name := range [...]string{
		"Connection", "Proxy-Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Te", "Trailer",
		"Transfer-Encoding", "Upgrade", "Expect", "Content-Length", "Accept-Encoding",
	} {
		delete(header, name)
	}
}
