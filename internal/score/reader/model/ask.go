package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/toolfault/toolfault/internal/fileio"
	"github.com/toolfault/toolfault/internal/llm/api"
	"github.com/toolfault/toolfault/internal/proc"
	"github.com/toolfault/toolfault/internal/rawjson"
)

const maxReply, maxCause = 4 << 20, 300

// ask returns the reply of the endpoint or the command.
func (r *Reader) ask(ctx context.Context, prompt string) (reply string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, r.config.Timeout, fmt.Errorf("it gave no reply in %s; allow more with --reader-timeout", r.config.Timeout))
	defer cancel()
	if r.config.Command != nil {
		reply, err = r.askCommand(ctx, prompt)
	} else {
		reply, err = r.askEndpoint(ctx, prompt)
	}
	if err != nil {
		return "", cmp.Or(context.Cause(ctx), err)
	}
	return reply, nil
}

func (r *Reader) askCommand(ctx context.Context, prompt string) (string, error) {
	stderr := &proc.Tail{Limit: maxCause}
	process, err := proc.Start(proc.Spec{Command: r.config.Command, Dir: r.config.Dir, Stderr: stderr})
	if err != nil {
		return "", err
	}
	defer process.Stdout.Close()
	defer process.Kill()
	defer context.AfterFunc(ctx, process.Kill)()
	go func() {
		_, _ = io.WriteString(process.Stdin, prompt) // a program may reply without reading it all
		_ = process.Stdin.Close()
	}()
	output, err := readReply(process.Stdout)
	if err != nil {
		return "", err
	}
	if <-process.Done(); process.ExitCode() != 0 {
		return "", errors.New(strings.TrimSuffix(fmt.Sprintf("it %s: %s", process.Describe(), bytes.TrimSpace(stderr.Bytes())), ": "))
	}
	return fileio.DecodeText(output)
}

func readReply(from io.Reader) ([]byte, error) {
	reply, err := io.ReadAll(io.LimitReader(from, maxReply+1))
	if len(reply) > maxReply {
		return nil, fmt.Errorf("its reply is longer than %d MiB", maxReply>>20)
	}
	return reply, err
}

// routes lists the paths to try. A base URL doesn't say which API is behind it.
func routes(address *url.URL) []string {
	const chat, messages = "/chat/completions", "/messages"
	base := cmp.Or(strings.TrimRight(address.Path, "/"), "/v1")
	switch {
	case strings.HasSuffix(base, chat), strings.HasSuffix(base, messages):
		return []string{base}
	case strings.Contains(address.Host+base, "anthropic"):
		return []string{strings.TrimSuffix(base, "/v1") + "/v1" + messages}
	}
	return []string{base + chat, base + messages}
}

func (r *Reader) askEndpoint(ctx context.Context, prompt string) (string, error) {
	const maxRetries, longestWait = 2, 30
	address, err := url.Parse(r.config.URL)
	if err != nil {
		return "", errors.New("its address is no URL")
	}
	paths, temperature := routes(address), `"temperature":0,`
	var notFound error
	for retries := 0; ; {
		address.Path = paths[0]
		response, err := r.post(ctx, address, temperature, prompt)
		if err != nil {
			return "", cmp.Or(errors.Unwrap(err), err) // without the URL, which may hold a secret
		}
		body, err := readReply(response.Body)
		if err := cmp.Or(err, response.Body.Close()); err != nil {
			return "", err
		}
		status := response.StatusCode
		cause := cmp.Or(rawjson.Get(body, "error.message").Str, string(bytes.TrimSpace(body)))
		err = fmt.Errorf("HTTP %d: %.*s", status, maxCause, r.redactor.Text(cause))
		switch {
		case status == http.StatusOK && reachedTokenLimit(body):
			// A whole list in it may be a draft, from the model's reasoning.
			return "", errors.New("its reply was cut short at a token limit; give the model a larger context or output limit")
		case status == http.StatusOK:
			return cmp.Or(api.ReadReply(body).Text, string(body)), nil
		case status == http.StatusNotFound && len(paths) > 1:
			paths, notFound = paths[1:], err
		case status == http.StatusNotFound:
			return "", cmp.Or(notFound, err) // the first may say that the model is unknown
		case status == http.StatusBadRequest && temperature != "" && strings.Contains(cause, "temperature"):
			temperature = "" // reasoning models take none
		case (status == http.StatusTooManyRequests || status >= http.StatusInternalServerError) && retries < maxRetries:
			retries++
			seconds, unreadable := strconv.Atoi(response.Header.Get("Retry-After"))
			if unreadable != nil {
				seconds = retries
			}
			select {
			case <-ctx.Done():
			case <-time.After(time.Duration(min(seconds, longestWait)) * time.Second):
			}
		default:
			return "", err
		}
	}
}

func reachedTokenLimit(body []byte) bool {
	reason := cmp.Or(rawjson.Get(body, "choices.0.finish_reason").Str, rawjson.Get(body, "stop_reason").Str)
	return reason == "length" || reason == "max_tokens" || reason == "model_context_window_exceeded"
}

func (r *Reader) post(ctx context.Context, address *url.URL, options, prompt string) (*http.Response, error) {
	header := http.Header{"Content-Type": {"application/json"}}
	keyHeader, keyPrefix := "Authorization", "Bearer "
	if strings.HasSuffix(address.Path, "/messages") {
		header.Set("Anthropic-Version", "2023-06-01")
		keyHeader, keyPrefix, options = "X-Api-Key", "", options+`"max_tokens":8192,`
	}
	if key := r.config.Key(); key != "" {
		header.Set(keyHeader, keyPrefix+key)
	}
	body := fmt.Sprintf(`{"model":%s,%s"messages":[{"role":"user","content":%s}]}`, rawjson.Quote(r.config.Model), options, rawjson.Quote(prompt))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	// A redirect would take the key and the text to an address that the user didn't give.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return client.Do(request)
}
