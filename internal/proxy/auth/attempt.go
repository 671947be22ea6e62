package auth

import (
	"context"
	"net/http"
)

// An Attempt links one request to the source of its access token. It travels in the
// request's context, as an httptrace does, since a function that authorizes sees no response.
type Attempt struct {
	// Token is the access token that the request was given, or "" for fixed credentials or none.
	Token string
	// FromLogin is set if the token is that of the user's login.
	FromLogin bool
	// OnRefusal, if set, is told of a 401 or 403. It reports whether the next request will get another token.
	OnRefusal func(response *http.Response) (renews bool)
}

type attemptKey struct{}

// NewAttempt returns the context in which to authorize one request.
func NewAttempt(ctx context.Context) (context.Context, *Attempt) {
	a := &Attempt{}
	return context.WithValue(ctx, attemptKey{}, a), a
}

// AttemptIn returns the attempt of a context. If the sender made none, it returns one that hears of no response.
func AttemptIn(ctx context.Context) *Attempt {
	if a, found := ctx.Value(attemptKey{}).(*Attempt); found {
		return a
	}
	return &Attempt{}
}

// Answered takes the server's response, and reports whether the next request will get another token.
func (a *Attempt) Answered(response *http.Response) (renews bool) {
	refused := response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden
	return refused && a.OnRefusal != nil && a.OnRefusal(response)
}
