package hosted

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"

	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/words"
)

//go:embed templates
var templateFiles embed.FS

type templateKey struct {
	name string
	in   language.Tag
}

// templates has each page in each language.
type templates map[templateKey]*template.Template

func parseTemplates(catalogue *words.Catalogue) templates {
	all := templates{}
	files, _ := fs.Glob(templateFiles, "templates/pages/*.html") // the pattern is valid
	for _, in := range catalogue.Languages {
		for _, file := range files {
			all[templateKey{path.Base(file), in.Tag}] = template.Must(template.New("frame.html").Funcs(wordsIn(in)).
				ParseFS(templateFiles, "templates/frame.html", "templates/parts.html", file))
		}
	}
	return all
}

// wordsIn gives a template its texts: {{t KEY}}, {{count KEY N}}, or {{fill KEY PLACEHOLDER (bold VALUE) ...}}.
// say and sayWith do the same with a words.Text.
func wordsIn(in words.Language) template.FuncMap {
	escape := template.HTMLEscapeString
	fill := func(text words.Text, pairs ...template.HTML) template.HTML {
		var markup []string
		for pair := range slices.Chunk(pairs, 2) {
			markup = append(markup, "{"+string(pair[0])+"}", string(pair[1]))
		}
		return template.HTML(strings.NewReplacer(markup...).Replace(escape(in.Say(text))))
	}
	return template.FuncMap{
		"t":     func(key string) string { return in.Say(words.Key(key)) },
		"say":   in.Say,
		"count": func(key string, n int) string { return in.Say(words.Key(key).Counting(n)) },
		"fill": func(key string, pairs ...template.HTML) template.HTML {
			return fill(words.Key(key), pairs...)
		},
		"sayWith":  fill,
		"plain":    func(text string) template.HTML { return template.HTML(escape(text)) },
		"bold":     func(text string) template.HTML { return template.HTML("<b>" + escape(text) + "</b>") },
		"isolated": func(text string) template.HTML { return template.HTML("<b><bdi>" + escape(text) + "</bdi></b>") },
		"countdown": func(seconds int) template.HTML {
			return template.HTML(fmt.Sprintf("<span data-seconds>%d</span>", seconds))
		},
		"time": func(at time.Time) template.HTML {
			return template.HTML(fmt.Sprintf(`<time datetime="%s">%s</time>`, at.UTC().Format(time.RFC3339), escape(in.Time(at))))
		},
	}
}

// none is the data of a page that needs only its visit.
type none struct{}

func showTemplate(name string) page { return func(v *visit) error { return show(v, name, none{}) } }

func show[Data any](v *visit, name string, data Data) error {
	v.Flash = recall[flash](v, flashCookie)
	v.clearCookie(flashCookie)
	return render(v, http.StatusOK, name, data)
}

func render[Data any](v *visit, status int, name string, data Data) error {
	var html bytes.Buffer
	if err := v.templates()[templateKey{name + ".html", v.Lang.Tag}].Execute(&html, struct {
		*visit
		Page Data
	}{v, data}); err != nil {
		return err
	}
	return web.Write(v.w, status, "text/html; charset=utf-8", html.Bytes())
}
