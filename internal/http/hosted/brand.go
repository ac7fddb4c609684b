package hosted

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"pin.internal/identity/internal/http/web"
)

const maxLogo = 512 << 10

var (
	//go:embed assets/pages.css
	styles string
	// script is built from sdk/typescript/pages.
	//go:embed assets/pages.js
	script []byte

	colourShape = regexp.MustCompile(`^#?([[:xdigit:]]{6}|[[:xdigit:]]{3})$`)
	logoTypes   = map[string]string{".svg": "image/svg+xml", ".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg",
		".webp": "image/webp"}
)

// Brand is how the operator's pages look. The zero Logo is a plain mark in the brand's colour.
type Brand struct {
	Colour Colour
	Logo   Logo
}

// Colour is red, green and blue.
type Colour [3]byte

// ParseColour reads one as CSS spells it in hex.
func ParseColour(text string) (Colour, error) {
	match := colourShape.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return Colour{}, fmt.Errorf("got %q, want a colour such as #2a5bd0", text)
	}
	digits := match[1]
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	parts, err := hex.DecodeString(digits)
	return Colour(parts), err
}

func (c Colour) String() string { return fmt.Sprintf("#%x", c[:]) }

// ink is black or white, whichever reads better on the colour. By WCAG's formula, one always passes AA.
func (c Colour) ink() string {
	luminance := 0.0
	for i, weight := range []float64{0.2126, 0.7152, 0.0722} {
		if share := float64(c[i]) / 255; share <= 0.04045 {
			luminance += weight * share / 12.92
		} else {
			luminance += weight * math.Pow((share+0.055)/1.055, 2.4)
		}
	}
	if luminance > 0.179 {
		return "#000"
	}
	return "#fff"
}

// Logo is a picture.
type Logo struct {
	Type string
	Data []byte
}

// ReadLogo goes by the end of the file's name.
func ReadLogo(path string) (Logo, error) {
	logo := Logo{Type: logoTypes[strings.ToLower(filepath.Ext(path))]}
	about, err := os.Stat(path)
	if err != nil {
		return logo, err
	}
	if logo.Type == "" || about.Size() == 0 || about.Size() > maxLogo {
		return logo, fmt.Errorf("%s: want an .svg, .png, .jpg or .webp file of at most 512 KiB", path)
	}
	logo.Data, err = os.ReadFile(path)
	return logo, err
}

func (a *API) files() []web.Route {
	colour, logo := a.Brand.Colour, a.Brand.Logo
	if logo.Data == nil {
		logo = Logo{"image/svg+xml", fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">`+
			`<rect width="32" height="32" rx="9" fill="%s"/>`+
			`<path d="M16 8a4.5 4.5 0 0 0-2 8.5L13 24h6l-1-7.5A4.5 4.5 0 0 0 16 8" fill="%s"/></svg>`,
			colour, colour.ink())}
	}
	file := func(name, kind string, data []byte) web.Route {
		tag := fmt.Sprintf(`"%x"`, sha256.Sum256(data))
		return web.Route{Method: http.MethodGet, Path: "/pages/" + name, WhileUnfit: true,
			Handler: func(w http.ResponseWriter, r *http.Request) error {
				w.Header().Set("Content-Type", kind)
				w.Header().Set("Content-Security-Policy", "sandbox") // a logo may hold a script
				w.Header().Set("Cache-Control", "max-age=300")
				w.Header().Set("ETag", tag)
				http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
				return nil
			}}
	}
	return []web.Route{
		file("pages.css", "text/css", fmt.Appendf(nil, ":root { --brand: %s; --on-brand: %s; }\n%s", colour, colour.ink(), styles)),
		file("pages.js", "text/javascript", script), file("logo", logo.Type, logo.Data),
	}
}
