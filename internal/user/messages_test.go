package user

import (
	"fmt"
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

const herEmail = "anna@example.org"

var everyChannel = Channels{Notices: true, Mail: true}

func reachable(t *testing.T) *scenario {
	return inUse(t, pinSet("hash"), emailSet(herEmail), &events.EmailConfirmed{})
}

func confirmEmail(address string) rule {
	return func(u *User, now time.Time) ([]events.Event, error) { return u.ConfirmEmail(address, now) }
}

func askToConfirm(u *User, now time.Time) ([]events.Event, error) {
	session, _ := u.ActiveSession(laptop, now)
	return u.AskToConfirmEmail(Caller{Session: laptop, ProvedAt: session.SignedInAt}, time.Minute, now)
}

func happens(decided ...events.Event) rule {
	return func(*User, time.Time) ([]events.Event, error) { return decided, nil }
}

// tells returns the topic and the recipient of each message that a request makes due.
func (s *scenario) tells(by id.Session, decide rule) []string {
	s.t.Helper()
	return s.request(Occasion{Session: by}, everyChannel, decide).due()
}

func (s *scenario) due() (due []string) {
	for _, event := range s.decided {
		if m, ok := event.(*events.MessageDue); ok {
			due = append(due, fmt.Sprint(m.Topic, " ", m.To.Value))
		}
	}
	return due
}

func (s *scenario) pinSignInFrom(from events.Device) []string {
	s.t.Helper()
	attempt := Attempt{Family: id.NewFamily(), NewDevice: id.KnownDevice(id.NewFamily()), Device: from}
	return s.tells(id.Session{}, arrives(rightPin, attempt))
}

func TestSheIsToldOfANewDeviceOnEachChannelThatItHasNotProved(t *testing.T) {
	s := reachable(t)
	equal(t, s.tells(id.Session{}, arrives(rightPin, onHisPhone)), []string{"newDevice " + string(number), "newDevice " + herEmail})
	equal(t, s.tells(id.Session{}, arrives(rightPin, onHerLaptop)), nil)
	equal(t, s.tells(id.Session{}, arrives(s.sms(), anotherDevice(4))), []string{"newDevice " + herEmail})

	s = inUse(t, pinSet("hash"), emailSet(herEmail))
	equal(t, s.pinSignInFrom(events.Device{}), []string{"newDevice " + string(number)})
	equal(t, reachable(t).request(Occasion{}, Channels{Mail: true}, arrives(rightPin, onHisPhone)).due(), nil)
}

func TestAChangedNumberOrEmailIsToldToTheOldOne(t *testing.T) {
	equal(t, reachable(t).tells(laptop, happens(moved)), []string{"leaving " + string(number), "change " + herEmail})
	equal(t, reachable(t).tells(laptop, happens(emailSet("new@example.org"))),
		[]string{"leaving " + herEmail, "change " + string(number), "address new@example.org"})
	equal(t, reachable(t).request(Occasion{Session: laptop}, Channels{}, happens(moved)).due(), []string{"leaving " + string(number)})
}

func TestAnAppThatKeepsNoDeviceTokenCostsFewSMS(t *testing.T) {
	s, sent := inUse(t, pinSet("hash")), 0
	for n := range 20 {
		sent += len(s.after(day).pinSignInFrom(events.Device{UserAgent: "app", IPAddress: fmt.Sprintf("203.0.%d.1", n%10)}))
	}
	equal(t, sent, smsPerKind)
	equal(t, len(s.pinSignInFrom(events.Device{UserAgent: "another"})), 1)
}

func TestNewDevicesCannotUseUpTheMessagesAboutAChange(t *testing.T) {
	s, sent := inUse(t, pinSet("hash")), 0
	for n := range 3 * messagesPerDay {
		sent += len(s.pinSignInFrom(events.Device{UserAgent: fmt.Sprint(n)}))
	}
	equal(t, sent, messagesPerDay)
	equal(t, len(s.tells(laptop, happens(passkeyAdded))), 1)
	equal(t, len(s.after(day).pinSignInFrom(events.Device{UserAgent: "tomorrow"})), 1)
}

func TestDecoysBuyADeviceNoQuietProbation(t *testing.T) {
	s := reachable(t)
	for n := range messagesPerDay {
		s.pinSignInFrom(events.Device{UserAgent: fmt.Sprint(n)})
		equal(t, s.decided[len(s.decided)-1].(*events.MessageDue).Last, n == messagesPerDay-1)
	}
	equal(t, s.tells(id.Session{}, arrives(rightPin, onHisPhone)), nil)
	equal(t, s.hisProbation().Until, time.Time{})
	equal(t, s.tells(id.Session{}, arrives(s.sms(), anotherDevice(4))), []string{"newDevice " + herEmail})
	equal(t, s.user.ProfileFor(id.Session{4}, now).Probation.Until, now.Add(threeDays))
}

func TestRepeatingOneChangeSilencesNoOtherAndNoneByStaff(t *testing.T) {
	s, sent := inUse(t), 0
	for range 3 * messagesPerDay {
		sent += len(s.tells(laptop, happens(twoFactorOn)))
	}
	equal(t, sent, messagesPerDay)
	equal(t, []int{len(s.tells(laptop, happens(passkeyAdded))), len(s.tells(laptop, happens(hisPasskey)))}, []int{1, 0})
	equal(t, len(s.tells(id.Session{}, happens(twoFactorOn))), 1)
}

func TestSheIsToldThatHerAccountIsClosed(t *testing.T) {
	closes := func(u *User, now time.Time) ([]events.Event, error) {
		return u.Close(Caller{Session: laptop, ProvedAt: now}, now)
	}
	equal(t, reachable(t).tells(laptop, closes), []string{"change " + string(number), "change " + herEmail})
}

func TestSheIsToldAgainOfADeviceThatComesBackAfterItWasThrownOut(t *testing.T) {
	for _, throwOut := range []func(*scenario){
		func(s *scenario) { s.disowns(laptop, mobile) },
		func(s *scenario) {
			s.does(func(u *User, now time.Time) ([]events.Event, error) { return u.EndDevice(laptop, mobile, now) })
		},
		func(s *scenario) { s.and(&events.SecurityReset{}) },
	} {
		s := reachable(t)
		equal(t, len(s.tells(id.Session{}, arrives(s.sms(), onHisPhone))), 1)
		equal(t, len(s.tells(id.Session{}, arrives(s.sms(), anotherDevice(4)))), 0)
		throwOut(s)
		equal(t, len(s.tells(id.Session{}, arrives(s.sms(), anotherDevice(5)))), 1)
	}
}

func TestOnlyATrustedDeviceChoosesHerLanguage(t *testing.T) {
	s := inUse(t).heComesBySMS()
	equal(t, s.request(Occasion{Session: mobile, Language: "en"}, everyChannel, happens(rotated(mobile))).user.language, "")
	equal(t, s.request(Occasion{Session: laptop, Language: "en"}, everyChannel, happens(rotated(laptop))).user.language, "en")
}

func TestALinkConfirmsOnlyTheAddressThatTheAccountHasNow(t *testing.T) {
	inUse(t).when(askToConfirm).thenRefused(ErrNoEmail)
	fillsEveryGap(t).when(confirmEmail("eve@example.net")).thenRefused(ErrLinkSpent)

	s := inUse(t, emailSet("old@example.org"), &events.EmailConfirmed{}, emailSet(herEmail))
	s.does(askToConfirm)
	for range messagesPerDay - 1 {
		s.after(time.Minute - time.Second).when(askToConfirm).thenRefused(ErrJustMailed)
		equal(t, s.after(time.Second).does(askToConfirm).due(), []string{"address " + herEmail})
	}
	s.when(askToConfirm).thenRefused(fault.RateLimited)
	s.when(confirmEmail("old@example.org")).thenRefused(ErrLinkSpent)
	s.does(confirmEmail(herEmail)).then(&events.EmailConfirmed{})
	s.when(askToConfirm).then()
}
