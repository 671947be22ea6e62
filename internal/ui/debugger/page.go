package debugger

import (
	_ "embed"
	"io"
	"net/http"
	"strings"

	"github.com/toolfault/toolfault/internal/proxy/gateway"
	"github.com/toolfault/toolfault/internal/ui/page"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// An htmlPage is the debug page, which holds no data, and the content security policy that allows only
// its own style and script.
type htmlPage struct{ html, policy string }

func newPage() htmlPage {
	// A browser computes the digests after it has normalised line endings.
	style, script := strings.ReplaceAll(page.PaletteCSS+pageStyle, "\r", ""), strings.ReplaceAll(pageScript, "\r", "")
	return htmlPage{
		html: strings.NewReplacer("/*style*/", style, "/*script*/", script).Replace(pageHTML),
		policy: "default-src 'none'; style-src " + page.PolicySource(style) + "; script-src " + page.PolicySource(script) + "; connect-src 'self'; img-src data:; " +
			"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
	}
}

func (p htmlPage) setSecurityHeaders(header http.Header) {
	header.Set("Content-Security-Policy", p.policy)
	header.Set("X-Frame-Options", "DENY")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
}

func (p htmlPage) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		gateway.Refuse(w, http.StatusNotFound, "this is the debug page; MCP is at /mcp")
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, p.html)
}
