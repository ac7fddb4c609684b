package hosted

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

const (
	securePath = "/account/secure"
	secureLife = 2 * time.Hour
	maxMarks   = 20
)

// securing is what this browser has done since it was first shown the steps. A change that another device has made counts for nothing.
type securing struct {
	// In is the browser's session. Another device that replaces a way in ends that, and so the steps open again.
	In id.Family
	// Round is new each time the steps open.
	Round string
	// Marks has the page of each change, and the Mark of each check.
	Marks []string
}

// task is one of the steps for securing an account.
type task struct {
	Path        string
	Title, Hint words.Text
	// Holds is what the account has there now.
	Holds string
	// Mark is set if looking is enough. It stands for what she was shown, so the step opens again if that changes.
	Mark                   string
	Planted, Exposed, Done bool
}

func (v *visit) tasks(marks []string) (tasks []task) {
	me := v.Me()
	add := func(applies bool, t task) {
		if applies || t.Mark == "" && slices.Contains(marks, t.Path) {
			t.Done = slices.Contains(marks, t.Path+t.Mark) && !t.Planted && !t.Exposed
			tasks = append(tasks, t)
		}
	}
	number, app := v.IsPlanted(events.PhoneSetting), v.IsPlanted(events.TOTPSetting)
	add(number, task{Path: phonePath, Title: words.Key("secure.phone"), Holds: me.Phone.Spaced(), Planted: number})
	add(app, task{Path: authenticatorPath, Title: words.Key("secure.authenticator"), Planted: app})
	add(me.HasPinCode, task{Path: pinPath, Title: words.Key("secure.pin"), Exposed: v.isExposed(events.PinCodeSetting)})
	add(me.HasPassword, task{
		Path: passwordPath, Title: words.Key("secure.password"), Hint: words.Key("secure.password_hint"),
		Exposed: v.isExposed(events.PasswordSetting),
	})
	add(me.Passkeys > 0, task{
		Path: passkeysPath, Title: words.Key("secure.passkeys"), Planted: v.IsPlanted(events.PasskeysSetting),
		Holds: strings.Join(web.MapAll(v.MyPasskeys(), v.PasskeyName), ", "),
		Mark:  markOf(web.MapAll(v.MyPasskeys(), func(p user.Passkey) string { return p.Credential.ID })...),
	})
	add(me.Email != "", task{
		Path: emailPath, Title: words.Key("secure.email"), Planted: v.IsPlanted(events.EmailSetting),
		Holds: me.Email, Mark: markOf(me.Email),
	})
	if !me.Strong {
		return append(tasks, task{Path: strongPath, Title: words.Key("secure.strong"), Hint: words.Key("secure.strong_hint")})
	}
	add(true, task{Path: strongPath, Title: words.Key("secure.recovery"), Planted: v.IsPlanted(events.RecoverySetting)})
	return tasks
}

func markOf(shown ...string) string {
	return fmt.Sprintf("#%x", id.Digest(fmt.Appendf(nil, "%q", shown)))
}

func (v *visit) isExposed(s events.Setting) bool { return slices.Contains(v.Me().Exposed, s) }

func (v *visit) securing() (_ securing, begun bool) {
	progress := recall[securing](v, secureCookie)
	return progress, progress.In == v.held.Session.DeviceFamily()
}

func showSecuring(v *visit) error {
	progress, begun := v.securing()
	if !begun {
		progress = securing{In: v.held.Session.DeviceFamily(), Round: rand.Text()}
		keep(v, secureCookie, progress, secureLife)
	}
	tasks := v.tasks(progress.Marks)
	done := len(slices.DeleteFunc(slices.Clone(tasks), func(t task) bool { return !t.Done }))
	return show(v, "secure", struct {
		Tasks    []task
		Done     int
		Progress words.Text
	}{tasks, done, words.Key("secure.progress").WithNumber("done", done).WithNumber("all", len(tasks))})
}

// confirmTask takes her word that what a step has shown is hers.
func confirmTask(v *visit) error {
	mark := v.typed("mark")
	if !strings.Contains(mark, "#") || !v.isTask(mark) {
		return web.FieldErrors{"mark": words.Key("refusal.changed_meanwhile")}
	}
	v.noteSecured(mark)
	return v.goTo(securePath)
}

func (v *visit) isTask(mark string) bool {
	return slices.ContainsFunc(v.tasks(nil), func(t task) bool { return t.Path+t.Mark == mark })
}

// noteSecured takes only what was a step when the request came.
func (v *visit) noteSecured(marks ...string) {
	if progress, begun := v.securing(); begun {
		all := slices.Concat(progress.Marks, slices.DeleteFunc(marks, func(mark string) bool { return !v.isTask(mark) }))
		keep(v, secureCookie, securing{progress.In, progress.Round, all[max(0, len(all)-maxMarks):]}, secureLife)
	}
}

// noteSecuredByForm is for a form with WaysIn. One that comes again may have done its work before this round began.
func (v *visit) noteSecuredByForm(sentBefore bool, marks ...string) {
	if !sentBefore || v.typed("round") == recall[securing](v, secureCookie).Round {
		v.noteSecured(marks...)
	}
}
