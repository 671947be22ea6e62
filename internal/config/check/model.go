package check

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/toolfault/toolfault/internal/config"
	"github.com/toolfault/toolfault/internal/llm"
)

func proxiesModel(cfg *config.Config) bool { return cfg.LLM != nil && cfg.LLM.Upstream.URL != "" }

// checkModel reports a script that can't be followed, or the variables that the model's upstream lacks,
// and with connect asks it for its models.
func (c Checker) checkModel(ctx context.Context, v *Validation, cfg *config.Config, connect bool) error {
	up, err := c.Resolver.Model(cfg)
	if !proxiesModel(cfg) {
		if err != nil {
			v.Problems = append(v.Problems, cfg.ScriptProblem(err.Error()))
		}
		return nil
	}
	problems, _ := errors.AsType[config.Problems](err)
	if err != nil && problems == nil {
		problems = config.Problems{cfg.LLMProblem(err.Error())}
	}
	switch {
	case !connect:
		v.Warnings = append(v.Warnings, problems...)
	case err != nil:
		v.Problems = append(v.Problems, problems...)
	default:
		ctx, cancel := context.WithTimeout(ctx, c.Timeout)
		defer cancel()
		v.Model = &ServerStatus{Name: "llm"}
		if err := reachModel(ctx, up); err != nil {
			v.Model.Error = err.Error()
		}
	}
	return ctx.Err()
}

// reachModel lists the models, which costs no tokens.
func reachModel(ctx context.Context, up *llm.Upstream) error {
	address, err := url.Parse(up.URL)
	if err != nil {
		return errors.New("upstream_url is no URL")
	}
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/v1") + "/v1/models"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("Anthropic-Version", "2023-06-01")
	if up.Authorize != nil {
		if err := up.Authorize(ctx, request.Header); err != nil {
			return err
		}
	}
	// Unlike a client, a transport follows no redirect, and keeps the URL out of its errors.
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	// With no auth block the agent brings its own key, and not every gateway lists models.
	refused := response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden
	if refused && up.Authorize != nil || response.StatusCode >= http.StatusInternalServerError {
		return fmt.Errorf("HTTP %s", response.Status)
	}
	return nil
}
