package gateway

import (
	"bytes"
	"net/http"

	"github.com/toolfault/toolfault/internal/proxy/exchange"
)

// A headerHook calls before just ahead of the response's header, which the handler must write explicitly.
type headerHook struct {
	http.ResponseWriter
	before func(status int)
}

func (h *headerHook) WriteHeader(status int) {
	h.before(status)
	h.ResponseWriter.WriteHeader(status)
}

func (h *headerHook) Unwrap() http.ResponseWriter { return h.ResponseWriter }

// An ownReply takes the response to a request of the switch's own.
type ownReply struct {
	header http.Header
	status int
	// done is called at the reply, since a server may keep its stream open after that.
	done func()
}

func (o *ownReply) Header() http.Header    { return o.header }
func (o *ownReply) WriteHeader(status int) { o.status = status }

func (o *ownReply) Write(p []byte) (int, error) {
	if bytes.Contains(p, []byte(exchange.ResumeID)) {
		o.done()
	}
	return len(p), nil
}

// A joinedStream makes one response of several. Of the later ones, only event streams pass, without their headers.
type joinedStream struct {
	http.ResponseWriter
	first, latest int
}

func (j *joinedStream) WriteHeader(status int) {
	if j.latest = status; j.first == 0 {
		j.first = status
		j.ResponseWriter.WriteHeader(status)
	}
}

func (j *joinedStream) Write(p []byte) (int, error) {
	if j.latest != j.first {
		return len(p), nil
	}
	return j.ResponseWriter.Write(p)
}

func (j *joinedStream) Unwrap() http.ResponseWriter { return j.ResponseWriter }
