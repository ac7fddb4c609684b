package apitest

import (
	"cmp"
	"html"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Browser visits the hosted pages in English, without scripts. It follows redirects until one leaves the service.
type Browser struct {
	*Client
	Cookies map[string]string
	// At is the page that it shows, or the address that it was sent to.
	At   *url.URL
	Last *Response
	// Loses says that answers do not reach it, so that it follows no redirect.
	Loses bool
	// tie is the first field of the last form that it was shown.
	tie []string
}

// NewBrowser has no cookies.
func (c *Client) NewBrowser() *Browser { return &Browser{Client: c, Cookies: map[string]string{}} }

// Copy has the same cookies. What it is then told stands for an answer that the original has lost.
func (b *Browser) Copy() *Browser {
	copied := b.Tab()
	copied.Cookies = maps.Clone(b.Cookies)
	return copied
}

// Open goes to a path.
func (b *Browser) Open(path string) *Browser {
	b.T.Helper()
	return b.send(http.MethodGet, path, "")
}

// Submit posts names and values to a path, within the flow of the page that it shows.
func (b *Browser) Submit(path string, fields ...string) *Browser {
	b.T.Helper()
	return b.send(http.MethodPost, path+"?"+b.At.RawQuery, Form(append(fields, b.tie...)...).Encode())
}

// Untied submits only the fields that it is given, until it is shown another form.
func (b *Browser) Untied() *Browser {
	b.tie = nil
	return b
}

// Tab shows the same page, and shares the cookies.
func (b *Browser) Tab() *Browser { return new(*b) }

// PageForm is a form as a page shows it.
type PageForm struct {
	// Action is the path and the query that it posts to.
	Action *url.URL
	Text   string
	// Fields are those that a browser would send if nothing were changed, and First is the name of the first.
	Fields url.Values
	First  string
}

var (
	formMarkup  = regexp.MustCompile(`(?s)<form\b([^>]*)>(.*?)</form>`)
	tieMarkup   = regexp.MustCompile(`name="(form\.\w+)" value="([^"]*)"`)
	inputMarkup = regexp.MustCompile(`<input\b[^>]*>`)
)

func attribute(tag, name string) string {
	if found := regexp.MustCompile(`\s` + name + `="([^"]*)"`).FindStringSubmatch(tag); found != nil {
		return html.UnescapeString(found[1])
	}
	return ""
}

// Forms returns those of the page that it shows.
func (b *Browser) Forms() (forms []PageForm) {
	for _, markup := range formMarkup.FindAllStringSubmatch(string(b.Last.Body), -1) {
		form := PageForm{Action: must(b.At.Parse(attribute(markup[1], "action"))), Text: textOf(markup[2]), Fields: url.Values{}}
		for _, input := range inputMarkup.FindAllString(markup[2], -1) {
			name, isOff := attribute(input, "name"), attribute(input, "type") == "checkbox" && !strings.Contains(input, " checked")
			if form.First = cmp.Or(form.First, name); name != "" && !isOff {
				form.Fields.Add(name, attribute(input, "value"))
			}
		}
		forms = append(forms, form)
	}
	return forms
}

// Send posts a form, with some of its fields changed. An empty value leaves one out.
func (b *Browser) Send(form PageForm, fields ...string) *Browser {
	b.T.Helper()
	sent := maps.Clone(form.Fields)
	for pair := range slices.Chunk(fields, 2) {
		if sent.Set(pair[0], pair[1]); pair[1] == "" {
			sent.Del(pair[0])
		}
	}
	return b.send(http.MethodPost, form.Action.RequestURI(), sent.Encode())
}

// Type fills in the one field of the page that it shows.
func (b *Browser) Type(value string) *Browser {
	b.T.Helper()
	return b.Submit(b.At.Path, "value", value, "again", value)
}

// Follow takes the link, or posts the form, whose text starts with a label. It may change some of the form's fields.
func (b *Browser) Follow(label string, fields ...string) *Browser {
	b.T.Helper()
	link := regexp.MustCompile(`href="([^"]*)"[^>]*>(?:\s*<b>)?\s*` + regexp.QuoteMeta(label)).FindStringSubmatch(string(b.Last.Body))
	if link != nil {
		return b.Open(html.UnescapeString(link[1]))
	}
	for _, form := range b.Forms() {
		if strings.Contains(form.Text, label) {
			return b.Send(form, fields...)
		}
	}
	b.T.Fatalf("%s has no %q: %s", b.At.Path, label, b.Text())
	return nil
}

func (b *Browser) send(method, path, form string) *Browser {
	b.T.Helper()
	for range 10 {
		var cookies []string
		for name, value := range b.Cookies {
			cookies = append(cookies, name+"="+value)
		}
		b.At, b.Last = must(url.Parse(path)), b.Do(method, path, form, FormType, Header{"Cookie", strings.Join(cookies, "; ")},
			Header{"Accept-Language", "en"})
		for _, cookie := range (&http.Response{Header: b.Last.Header}).Cookies() {
			if b.Cookies[cookie.Name] = cookie.Value; cookie.MaxAge < 0 {
				delete(b.Cookies, cookie.Name)
			}
		}
		method, path, form = http.MethodGet, b.Last.Header.Get("Location"), ""
		if path != "" {
			b.At = must(url.Parse(path))
		}
		if tie := tieMarkup.FindSubmatch(b.Last.Body); tie != nil {
			b.tie = []string{string(tie[1]), string(tie[2])}
		}
		if !strings.HasPrefix(path, "/") || b.Loses {
			return b
		}
	}
	b.T.Fatal("the redirects do not end, at", path)
	return nil
}

var tags = regexp.MustCompile(`(\s|<[^>]*>)+`)

// Text is what the page says.
func (b *Browser) Text() string { return textOf(string(b.Last.Body)) }

func textOf(markup string) string { return html.UnescapeString(tags.ReplaceAllString(markup, " ")) }

// DoesNotSay stops the test if the page does.
func (b *Browser) DoesNotSay(text string) *Browser {
	b.T.Helper()
	if strings.Contains(b.Text(), text) {
		b.T.Fatalf("%s says %q: %s", b.At, text, b.Text())
	}
	return b
}

// Says stops the test unless the page does.
func (b *Browser) Says(text string) *Browser {
	b.T.Helper()
	if !strings.Contains(b.Text(), text) {
		b.T.Fatalf("%s does not say %q: %s", b.At, text, b.Text())
	}
	return b
}

// AskForSMS gives the number on the sign-in page, and returns the code.
func (b *Browser) AskForSMS(phone string) string {
	b.T.Helper()
	b.Submit("/sign-in", "phone", phone)
	return b.LastSMS(phone)
}

// SignIn does so by SMS from the sign-in page, and answers no question about the profile.
func (b *Browser) SignIn(phone string) *Browser {
	b.T.Helper()
	return b.Type(b.AskForSMS(phone)).SkipQuestions()
}

// SkipQuestions passes the steps of nextAction, if they are shown.
func (b *Browser) SkipQuestions() *Browser {
	b.T.Helper()
	if strings.Contains(b.Text(), "Not now") {
		b.Follow("Not now")
	}
	return b
}

// Form makes one from names and values. An empty value removes an earlier one.
func Form(fields ...string) url.Values {
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		if form.Set(fields[i], fields[i+1]); fields[i+1] == "" {
			form.Del(fields[i])
		}
	}
	return form
}
