package hosted

import (
	"net/url"
	"reflect"
	"slices"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

const (
	signInPath   = "/sign-in"
	continuePath = "/sign-in/continue"
	confirmPath  = "/confirm"
	accountPath  = "/account"
)

// flow is what a visit is for. It is in the URL, so that each tab has its own.
type flow struct {
	App *appRequest `json:",omitzero"`
	// Back holds the pages to come back to, the next one last.
	Back []string `json:",omitempty"`
	// Welcome says that the person has just signed in, and is asked for what their profile lacks.
	Welcome bool `json:",omitzero"`
	// Farewell is the app's page to go to after signing out.
	Farewell string `json:",omitzero"`
	// Step names the number that this tab is about.
	Step string `json:",omitzero"`
	// Forgot holds the secrets that she has said she has forgotten.
	Forgot []events.Method `json:",omitempty"`
	// For is the account that a link in a message was about, and Disowned what that link has done.
	For      id.User         `json:",omitzero"`
	Disowned *user.Disowning `json:",omitzero"`
	// Approval is the one that she is asked about.
	Approval id.Approval `json:",omitzero"`
	// Codes is the form that has asked for recovery codes.
	Codes commands.Retry `json:",omitzero"`
}

func (v *visit) readFlow() (valid bool) {
	text := v.r.URL.Query().Get("flow")
	if text != "" {
		v.Flow, valid = seal.UnwrapText[flow](v.Keys.Tickets(), "flow", text)
	}
	return valid || text == ""
}

func (v *visit) linkIn(f flow, path string) string {
	if reflect.ValueOf(f).IsZero() {
		return v.PathPrefix + path
	}
	sealed, _ := seal.WrapText(v.Keys.Tickets(), "flow", f) // a flow always encodes
	return v.PathPrefix + path + "?flow=" + sealed
}

func (v *visit) linkWith(path string, query url.Values) string {
	return withAnswer(v.Link(path), query, "")
}

// Link leads to another page of the same flow.
func (v *visit) Link(path string) string { return v.linkIn(v.Flow, path) }

// Detour leads to a page that comes back to this one.
func (v *visit) Detour(path string) string { return v.linkIn(v.flowBackTo(v.form), path) }

func (f flow) forgetting(forgotten events.Method) flow {
	if !slices.Contains(f.Forgot, forgotten) {
		f.Forgot = append(slices.Clip(f.Forgot), forgotten)
	}
	return f
}

// remembering takes back that she has forgotten some secrets, and the way to new ones.
func (f flow) remembering(methods ...events.Method) flow {
	for _, p := range typedProofs {
		if slices.Contains(methods, p.Method) && slices.Contains(f.Forgot, p.Method) {
			f.Forgot, f.Back = without(f.Forgot, p.Method), without(f.Back, p.Forgotten.Setting)
		}
	}
	return f
}

// without returns nil if nothing is left.
func without[T comparable](all []T, one T) (rest []T) {
	for _, item := range all {
		if item != one {
			rest = append(rest, item)
		}
	}
	return rest
}

func (v *visit) flowBackTo(path string) flow {
	f := v.Flow
	if path != accountPath && !slices.Contains(f.Back, path) {
		f.Back = append(slices.Clip(f.Back), path)
	}
	return f
}

// Onward leads to where the flow goes once this page is done with, or skipped.
func (v *visit) Onward() string {
	f := v.Flow
	switch last := len(f.Back) - 1; {
	case last >= 0:
		path := f.Back[last]
		if f.Back = f.Back[:last]; last == 0 {
			f.Back = nil
		}
		return v.linkIn(f, path)
	case f.App != nil:
		return v.linkIn(flow{App: f.App}, continuePath)
	}
	return v.PathPrefix + accountPath
}

// Cancel leads out of a step-up, past the page that would ask for it again.
func (v *visit) Cancel() string {
	if v.Flow.App != nil {
		return v.Link("/sign-in/cancel")
	}
	return v.PathPrefix + accountPath
}

// InLanguage leads to this page.
func (v *visit) InLanguage(in words.Language) string {
	query := v.r.URL.Query()
	query.Set("ui_locales", in.Tag.String())
	return v.PathPrefix + v.form + "?" + query.Encode()
}

func (v *visit) goTo(path string) error { return v.redirect(v.Link(path)) }

// goOn ends a step. After a sign-in, the next is the first gap in the profile.
func (v *visit) goOn() error {
	switch gap, err := v.nextGap(); {
	case err != nil:
		return err
	case gap != "":
		return v.goTo(gap)
	}
	return v.redirect(v.Onward())
}

func (v *visit) nextGap() (path string, _ error) {
	if !v.Flow.Welcome || v.Flow.Back != nil {
		return "", nil
	}
	profile, err := v.Owners.Profile(v.r.Context(), v.bearer())
	if i := slices.IndexFunc(settings, func(s setting) bool { return s.Fills != "" && s.Fills == profile.NextAction() }); i >= 0 {
		path = settings[i].Path
	}
	return path, err
}

// done is goOn after a change. It leaves no notice if an app's own pages are likely to come next.
func (v *visit) done(err error, notice words.Text) error {
	if err != nil {
		return err
	}
	if v.Flow.App == nil && !v.Flow.Welcome || v.Flow.Forgot != nil {
		v.tell(notice)
	}
	return v.goOn()
}

// stay is done for a page that shows what has changed.
func (v *visit) stay(err error, notice words.Text) error {
	if err != nil {
		return err
	}
	v.tell(notice)
	return v.goTo(v.form)
}
