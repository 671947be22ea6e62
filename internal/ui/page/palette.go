package page

import _ "embed"

// PaletteCSS goes before a page's own style.
//
//go:embed palette.css
var PaletteCSS string
