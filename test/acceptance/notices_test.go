package acceptance

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"golang.org/x/text/language"

	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/notices"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
	. "pin.internal/identity/test/apitest"
)

var inEnglish = Header{Name: "Accept-Language", Value: "en"}

func telling(w *world) {
	w.config.Notices, w.config.Mail = true, notices.Printer{Out: &w.mail}
	w.config.Words = speaking(w.t, words.Operator{Brand: "Acme"}, language.Russian)
}

func (w *world) notMeLink(d Device) string {
	return notices.Links{Keys: w.stores.Keys}.NotMe(id.Family(uuid.MustParse(d.FamilyID)))
}

// awaitText returns the latest message at one of dev's inboxes, once that holds a text.
func (w *world) awaitText(inbox, text string) (latest string) {
	w.t.Helper()
	Eventually(w.t, inbox+" has "+text, func() bool {
		latest = As[struct{ Text string }](w.Do("GET", inbox, "")).Text
		return strings.Contains(latest, text)
	})
	return latest
}

func (w *world) awaitSMS(number, text string) string {
	w.t.Helper()
	return w.awaitText("/dev/sms?phoneNumber="+number[1:], text)
}

func (w *world) awaitMail(to, text string) string {
	w.t.Helper()
	return w.awaitText("/dev/email?to="+to, text)
}

func linkIn(message string) string {
	return regexp.MustCompile(`/(not-me|confirm-email)/\S+`).FindString(message)
}

func TestTheOwnerIsToldOfANewDeviceAndEndsItByTheLink(t *testing.T) {
	t.Parallel()
	w := newWorld(t, telling, behindAProxy)
	her := w.userWithSecrets()
	w.Refresh(her, inEnglish)
	his := w.From("203.0.113.9").TryPin(her.Phone, pin, Header{Name: "User-Agent", Value: "Call+0/1 (Windows NT 10.0)"}).Device(her.Phone)

	text := w.awaitSMS(her.Phone, "/not-me/")
	Equal(t, "the message", text, "Acme: A new device signed in with the PIN. "+w.now().Format("2 Jan 2006 15:04 MST")+
		", A device on Windows, 203.0.113.9. Not you? "+issuer+w.notMeLink(his))
	b, link := w.NewBrowser(), linkIn(text)
	b.Open(link).Says("Was this you?").Says("203.0.113.9")
	his = w.Refresh(his)
	b.Submit(link).Says("signed out and forgotten").Says("It knows your PIN")
	w.WantSignedOut(his)
	Equal(t, "the browser's session", b.Cookies["pin_session"], "")
	Equal(t, "the link, again", b.Open(link).Last.Status, 404)
	Equal(t, "another's link", b.Open(link[:len(link)-4]+"aaaa").Last.Status, 404)
	w.TryPin(her.Phone, pin, his.Known()).WantProblem(400, "IDENTITY_TWO_FACTOR_REQUIRED")
	w.TryPin(her.Phone, pin, her.Known()).Want(200)
}

func TestDisowningEndsTheWholeDeviceAndStaffHearOfIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.Findings = true })
	her := w.userWithSecrets()
	first := w.TryPin(her.Phone, pin).Device(her.Phone)
	w.patch(first, Object("email", "eve@example.net")).Want(200)
	later := w.TryPin(her.Phone, pin, first.Known()).Device(her.Phone)
	export := As[struct{ Profile struct{ Email string } }](w.Do("GET", MePath+"/export", "", Bearer(her.Access)).Want(200))
	Equal(t, "the email in her export", export.Profile.Email, "")

	w.Post(her, "sessions/"+her.SessionID+"/disown", "").WantInvalid("sessionId")
	w.Post(her, "sessions/"+w.NewUser().SessionID+"/disown", "").WantProblem(404, "IDENTITY_SESSION_NOT_FOUND")
	type outcome struct {
		RevokedSessionIDs, Withdrawn, Exposed, Added []string
		Forgotten                                    bool
	}
	Equal(t, "what it did", As[outcome](w.Post(her, "sessions/"+first.SessionID+"/disown", "").Want(200)),
		outcome{[]string{later.SessionID}, []string{"email"}, []string{"pinCode"}, []string{}, true})
	w.WantSignedOut(later)
	w.Set(her, "pin-code", Object("pinCode", pin)).WantInvalid("pinCode")
	w.Set(her, "pin-code", Object("pinCode", "582047")).Want(204)

	Equal(t, "in the ledger", len(List[struct{}](w.Client, "/ledger/revocations?reason=Disowned&userId="+her.UserID)), 1)
	Equal(t, "in Kafka", w.notices(her.UserID)[3:], []string{"DeviceDismissed", "DeviceDisowned", "PinCodeSet"})
	w.awaitReader(subscription.Detector)
	Equal(t, "findings", len(List[wire.Finding](w.Client, "/findings?rule=DisownedDevice&userId="+her.UserID)), 1)
}

func TestThePagesShowWhatATrustedIntruderAddedAndTickNoneOfIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	her := w.userWithSecrets()
	hers := w.AddPasskey(her, authenticator)
	intruder := w.TryPin(her.Phone, pin).Device(her.Phone)
	his := w.AddPasskey(intruder, authenticator)

	b := w.NewBrowser().Open("/account").SignIn(her.Phone)
	b.Submit("/account/devices/end", "session", intruder.SessionID, "intruder", "1").Says("may get in again").Says("Known to the device")
	page := string(b.Open("/account/strong").Says("Added by the device that wasn’t you").Last.Body)
	isTicked := func(p *Passkey) bool { return strings.Contains(page, `value="`+p.ID()+`" checked`) }
	Equal(t, "ticked", []bool{isTicked(hers), isTicked(his)}, []bool{true, false})
}

func TestHerTrustedDevicesSeeOneThatWaitsAndVouchForIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	devices := w.devices(2)
	her, laptop := devices[0], devices[1]
	type waiting struct {
		ID        string
		Probation terms
	}
	seenBy := func(d Device) []waiting {
		return As[struct{ NewDevices []waiting }](w.Do("GET", MePath, "", Bearer(d.Access))).NewDevices
	}
	Equal(t, "what it sees", seenBy(laptop), nil)
	Equal(t, "what she sees", seenBy(her)[0].ID, laptop.SessionID)
	w.advance(probation)
	her, laptop = w.Refresh(her), w.Refresh(laptop)
	Equal(t, "after the period", seenBy(her), []waiting{{laptop.SessionID, terms{Proofs: []string{}}}})

	trust := "sessions/" + laptop.SessionID + "/trust"
	w.Post(laptop, trust, "").WantProblem(403, "IDENTITY_ON_PROBATION")
	w.Post(her, trust, "").WantProblem(403, "IDENTITY_REAUTHENTICATION_REQUIRED")
	w.Post(w.StepUp(her, w.RequestCode(her.Phone).Proof()), trust, "").Want(204)
	Equal(t, "on probation", isOnProbation(w.Refresh(laptop).Access), false)

	number := NewPhone()
	b := w.NewBrowser().Open("/account").SignIn(number)
	tablet := w.SignIn(number)
	b.Open("/account").Says("Was that you?").Submit("/account/devices/trust", "session", tablet.SessionID).Says("now trusted")
	Equal(t, "on probation", isOnProbation(w.Refresh(tablet).Access), false)
}

func TestMailGoesOnlyToAnAddressThatSheHasConfirmed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, telling)
	her := w.Refresh(w.NewUser(), inEnglish)
	w.patch(her, Object("email", "anna@example.org")).Want(200)
	link := linkIn(w.awaitMail("anna@example.org", "Confirm it"))
	isConfirmed := func() bool {
		return As[struct{ EmailConfirmed bool }](w.Do("GET", MePath, "", Bearer(her.Access))).EmailConfirmed
	}
	b := w.NewBrowser().Open(link).Says("Is this your account?")
	w.SignIn(her.Phone, Header{Name: "User-Agent", Value: "first"})
	Equal(t, "confirmed by a scanner", isConfirmed(), false)
	b.Submit(link).Says("Your email is confirmed")
	Equal(t, "confirmed", isConfirmed(), true)
	b.Open(link).Says("Your email is confirmed")

	w.SignIn(her.Phone, Header{Name: "User-Agent", Value: "second"})
	w.awaitMail("anna@example.org", "A new device signed in with an SMS code")
	w.patch(her, Object("email", "new@example.org")).Want(200)
	w.awaitMail("anna@example.org", "A new email was set")
	w.awaitMail("new@example.org", "Confirm it")
	Equal(t, "mails", strings.Count(w.mail.String(), "Mail: "), 4)
	Equal(t, "the old link", []any{b.Open(link).Last.Status, isConfirmed()}, []any{404, false})
}

// downProvider takes no message without a code while it is down.
type downProvider struct {
	down         atomic.Bool
	tries, taken atomic.Int64
}

func (p *downProvider) Send(_ context.Context, m sms.Message) error {
	if m.Code != "" {
		return nil
	} else if p.tries.Add(1); p.down.Load() {
		return sms.ErrNotTaken
	}
	p.taken.Add(1)
	return nil
}

func TestAMessageSurvivesAnOutageAndARestart(t *testing.T) {
	t.Parallel()
	provider := &downProvider{}
	provider.down.Store(true)
	w := newWorld(t, telling, func(w *world) { w.config.SMS[0].Sender = provider })
	w.TryPin(w.userWithSecrets().Phone, pin).Want(200)
	Eventually(t, "it has failed", func() bool { return provider.tries.Load() > 0 })
	w.stop()
	provider.down.Store(false)
	w.restart()
	Eventually(t, "it has gone out", func() bool { return provider.taken.Load() > 0 })
}

// brokenAddress never takes mail for one address, and never says that this is final.
type brokenAddress string

func (to brokenAddress) Send(_ context.Context, m notices.Mail) error {
	if m.To == string(to) {
		return errors.New("try later")
	}
	return nil
}

func TestMailThatFailsHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	w := newWorld(t, telling, func(w *world) { w.config.Mail = brokenAddress("anna@typo.example") })
	her := w.Refresh(w.NewUser(), inEnglish)
	w.patch(her, Object("email", "anna@typo.example")).Want(200)
	w.patch(her, Object("email", "anna@example.org")).Want(200)
	w.awaitMail("anna@example.org", "Confirm it")
}

func TestSMSPastTheirOwnBudgetWait(t *testing.T) {
	t.Parallel()
	w := newWorld(t, telling, func(w *world) { w.config.Limits.Notices = throttle.Rate{Count: 1, Period: time.Hour} })
	first, second := w.userWithSecrets().Phone, w.userWithSecrets().Phone
	w.TryPin(first, pin).Want(200)
	w.awaitSMS(first, "/not-me/")
	w.TryPin(second, pin).Want(200)
	Eventually(t, "it waits", func() bool {
		return w.count(`select count(*) from deliveries where problem like '%NOTICE_BUDGET%'`) == 1
	})
	w.advance(time.Hour)
	w.awaitSMS(second, "/not-me/")
}

func TestDisowningFindsWhatADeviceDidInTheArchivedPast(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	her := w.userWithSecrets()
	intruder := w.TryPin(her.Phone, pin).Device(her.Phone)
	w.AddPasskey(intruder, authenticator)
	w.archiveAll()
	type outcome struct{ Exposed, Added []string }
	Equal(t, "what it did", As[outcome](w.Post(w.Refresh(her), "sessions/"+intruder.SessionID+"/disown", "").Want(200)),
		outcome{[]string{"pinCode"}, []string{"passkeys"}})
}
