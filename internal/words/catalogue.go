package words

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"
)

//go:embed catalogue
var builtInFiles embed.FS

// File returns the built-in catalogue of a language, as it is written.
func File(tag string) ([]byte, error) {
	file, err := builtInFiles.ReadFile("catalogue/" + strings.ToLower(tag) + ".toml")
	if err != nil {
		return nil, fmt.Errorf("only en and ru are built in, and not %q: start from one of those", tag)
	}
	return file, nil
}

var builtIn = sync.OnceValue(func() Texts {
	folder, _ := fs.Sub(builtInFiles, "catalogue") // the name is valid
	texts, err := read(folder, func(*i18n.Message) error { return nil })
	if err != nil {
		panic(err)
	}
	return texts
})

// Operator is who speaks.
type Operator struct {
	Brand string
	// Support is a URL, or empty.
	Support string
	// Texts are laid over the built-in ones.
	Texts Texts
}

// Catalogue holds the languages that a deployment speaks.
type Catalogue struct {
	Operator
	// Languages starts with the default one.
	Languages []Language
	matcher   language.Matcher
}

// New gives a language the texts that it lacks from the default language, or else from English.
func New(by Operator, byDefault language.Tag) (*Catalogue, error) {
	tags := slices.Concat(slices.Collect(maps.Keys(builtIn())), slices.Collect(maps.Keys(by.Texts)))
	slices.SortFunc(tags, func(a, b language.Tag) int { return cmp.Compare(a.String(), b.String()) })
	if tags = slices.Compact(tags); !slices.Contains(tags, byDefault) {
		byDefault = baseOf(byDefault)
	}
	if !slices.Contains(tags, byDefault) {
		return nil, fmt.Errorf("there are no texts in %s, only in %v: add %[1]s.toml to IDENTITY_MESSAGES_DIR", byDefault, tags)
	}
	tags = slices.Insert(slices.DeleteFunc(tags, func(tag language.Tag) bool { return tag == byDefault }), 0, byDefault)

	c := &Catalogue{Operator: by, matcher: language.NewMatcher(tags)}
	for _, tag := range tags {
		c.Languages = append(c.Languages, c.language(tag, byDefault))
	}
	return c, nil
}

func (o *Operator) language(tag, byDefault language.Tag) Language {
	l := Language{Tag: tag, Name: tag.String(), by: o}
	for _, from := range []language.Tag{tag, byDefault, language.English} {
		l.sources = append(l.sources, o.localizer(from))
	}
	if slices.ContainsFunc(o.textsIn(tag), hasID("language.name")) { // another's would give two links of one name
		l.Name = l.Say(Key("language.name"))
	}
	own := o.textsIn(baseOf(tag), tag)
	for _, m := range builtIn()[language.English] {
		if !slices.ContainsFunc(own, hasID(m.ID)) {
			l.Lacks = append(l.Lacks, m.ID)
		}
	}
	return l
}

// localizer has only one language's texts, so that each is counted by its own plurals.
func (o *Operator) localizer(tag language.Tag) *i18n.Localizer {
	texts, bundle := o.textsIn(baseOf(tag), tag), i18n.NewBundle(tag)
	if bundle.AddMessages(tag, texts...) != nil { // the library knows no plurals for it
		bundle = i18n.NewBundle(language.English)
		bundle.MustAddMessages(language.English, texts...)
	}
	return i18n.NewLocalizer(bundle)
}

// textsIn puts those last that are to count.
func (o *Operator) textsIn(tags ...language.Tag) (texts []*i18n.Message) {
	for _, tag := range tags {
		texts = slices.Concat(texts, builtIn()[tag], withAppCode(o.Texts[tag]))
	}
	return texts
}

// withAppCode lets a file's SMS serve for apps too, unless it has one for them. Its text may be the only one that a provider takes.
func withAppCode(file []*i18n.Message) []*i18n.Message {
	const forApp = "sms.code_for_app"
	if i := slices.IndexFunc(file, hasID("sms.code")); i >= 0 && !slices.ContainsFunc(file, hasID(forApp)) {
		return append(slices.Clip(file), &i18n.Message{ID: forApp, Other: file[i].Other})
	}
	return file
}

func hasID(id string) func(*i18n.Message) bool {
	return func(m *i18n.Message) bool { return m.ID == id }
}

func baseOf(tag language.Tag) language.Tag {
	base, _ := tag.Base()
	return language.Make(base.String())
}

// English has the built-in wordings. It is for logs, and for protocols whose errors are meant for developers.
var English = sync.OnceValue(func() Language {
	c, _ := New(Operator{}, language.English) // English is built in
	return c.Default()
})

// Default returns the language of those who ask for none that is spoken.
func (c *Catalogue) Default() Language { return c.Languages[0] }

// Match returns the best language for a list of wishes, or else the default one and false.
func (c *Catalogue) Match(wishes ...language.Tag) (_ Language, spoken bool) {
	for _, wish := range wishes {
		// The matcher alone would take a language for its neighbour, such as Kazakh for Russian.
		_, i, confidence := c.matcher.Match(wish)
		if wish != language.Und && (confidence == language.Exact || baseOf(c.Languages[i].Tag) == baseOf(wish)) {
			return c.Languages[i], true
		}
	}
	return c.Default(), false
}

// In returns the language with a tag, or else the default one.
func (c *Catalogue) In(tag string) Language {
	l, _ := c.Match(language.Make(tag))
	return l
}

// Tags lists the languages.
func (c *Catalogue) Tags() (tags []language.Tag) {
	for _, l := range c.Languages {
		tags = append(tags, l.Tag)
	}
	return tags
}

// IsEnglish holds for each of its regions too.
func (l Language) IsEnglish() bool { return baseOf(l.Tag) == language.English }
