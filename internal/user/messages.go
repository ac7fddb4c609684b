package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

const (
	defaultLanguage events.Language = "ru"

	// messagesPerDay holds for each channel and topic, and apart for devices on probation. So those cannot silence a later change.
	messagesPerDay = 5
	// A sign-in that looks like one which she was told of within likenessLife is not told of again.
	likenessLife = 30 * day
	// smsPerKind bounds the SMS within that time about devices which differ only in their network, as a phone's does.
	smsPerKind  = 3
	maxMessages = 100
)

// Channels says which messages a deployment sends.
type Channels struct {
	// Notices are all but the request to confirm an address, and the SMS to a number that the account has left.
	// An operator who sends their own could send neither.
	Notices bool
	Mail    bool
}

// message is one that was due lately.
type message struct {
	Topic       events.Topic
	Channel     events.Channel
	OnProbation bool `json:",omitzero"`
	// Arrival has only its time, unless it is about a new device.
	Arrival Arrival
}

func isArrival(event events.Event) bool {
	e, ok := event.(*events.UserSignedIn)
	return ok && e.Via.IsZero()
}

// ChangeIn returns the change to a way in that an event makes, if any.
func ChangeIn(event events.Event) events.Notice {
	switch about := events.AboutOf(event); event.(type) {
	case *events.TOTPSet, *events.TOTPRemoved, *events.SecurityReset:
		return about.Notice
	default:
		if about.Kind == events.SecurityChange {
			return about.Notice
		}
	}
	return ""
}

// news is what one request has done to an account.
type news struct {
	before, after *User
	// actor is zero for staff.
	actor Session
	on    Occasion
	can   Channels
	now   time.Time
}

func (n news) messages(decided []events.Event) (due []events.Event) {
	told, provedSMS := events.MessageDue{Language: n.after.language}, n.actor.hasJustProvedSMS(n.now)
	if !n.actor.ID.IsZero() {
		told.SessionID, told.Platform, told.Device = id.SessionOf(n.actor.DeviceFamily(), 0), n.actor.Platform, events.Private(n.on.From)
		told.OnProbation = !n.after.isTrusted(n.actor.KnownDevice, n.now)
	}
	for _, event := range decided {
		if e, ok := event.(*events.UserSignedIn); ok && n.isNewDevice(e) {
			told.Topic, told.Method, told.Device = events.AboutNewDevice, e.Method, e.Device
		} else if change := ChangeIn(event); change != "" && !slices.Contains(told.Changes, change) {
			told.Topic, told.Changes = events.AboutChange, append(told.Changes, change)
		}
		if moved, ok := event.(*events.PhoneChanged); ok {
			provedSMS = moved.Proven
		}
	}
	send := func(is bool, topic events.Topic, channel events.Channel, to string) {
		m := told
		m.Topic, m.Channel, m.To = topic, channel, events.Private(to)
		if is && topic != "" && to != "" && n.after.maySend(&m, n.now) == nil {
			due = append(due, &m)
		}
	}
	was, is, mails := n.before.profile, n.after.profile, n.can.Notices && n.can.Mail
	send(!n.after.hasNumber(was.Phone), events.AboutLeaving, events.BySMS, was.Phone.E164())
	send(mails && was.EmailConfirmed && was.Email != is.Email, events.AboutLeaving, events.ByEmail, was.Email)
	send(n.can.Notices && !provedSMS, told.Topic, events.BySMS, is.Phone.E164())
	send(mails && is.EmailConfirmed, told.Topic, events.ByEmail, is.Email)
	if n.can.Mail && n.before.emailOn(n.actor.KnownDevice, n.now) != is.Email && !is.EmailConfirmed && !n.actor.ID.IsZero() {
		told = events.MessageDue{Language: told.Language, OnProbation: told.OnProbation}
		send(!told.OnProbation && n.after.emailOn(id.KnownDevice{}, n.now) != "", events.AboutAddress, events.ByEmail, is.Email)
	}
	return due
}

// isNewDevice also holds for a device whose probation begins again.
func (n news) isNewDevice(e *events.UserSignedIn) bool {
	return e.Via.IsZero() && (!e.Returning || !e.Probation.Until.IsZero() && !n.before.isSignedIn(e.KnownDevice, n.now))
}

func (s Session) hasJustProvedSMS(now time.Time) bool {
	isSMS := func(a Assurance) bool { return a.Method == events.SMS && now.Sub(a.At) <= recentSignIn }
	return isSMS(s.Assurance) || slices.ContainsFunc(s.StepUps, func(up stepUp) bool {
		return up.Assurance.Strong == "" && isSMS(up.Assurance)
	})
}

// maySend refuses a message that is over its allowance, or would say nothing new.
func (u *User) maySend(m *events.MessageDue, now time.Time) error {
	next, today, ofAKind := messageOf(m, now), []time.Time{}, 0
	for _, sent := range u.messages {
		age := now.Sub(sent.Arrival.At)
		if sent.Topic != m.Topic || sent.Channel != m.Channel || age >= likenessLife {
			continue
		}
		if sent.OnProbation == m.OnProbation && age < day {
			today = append(today, sent.Arrival.At)
		}
		if m.Topic == events.AboutNewDevice && sent.Arrival.isOfAKind(next.Arrival) {
			if ofAKind++; sent.Arrival.looksLike(next.Arrival) || m.Channel == events.BySMS && ofAKind == smsPerKind {
				return fault.RateLimited
			}
		}
	}
	if len(today) >= messagesPerDay {
		return fault.RateLimited.RetryAfter(today[0].Add(day).Sub(now))
	}
	return nil
}

func messageOf(e *events.MessageDue, at time.Time) message {
	m := message{e.Topic, e.Channel, e.OnProbation, Arrival{At: at}}
	if e.Topic == events.AboutNewDevice {
		m.Arrival = Arrival{at, e.Method, e.Platform, e.Device.Value}
	}
	return m
}

func (u *User) applyMessage(e *events.MessageDue, at time.Time) {
	if e.Topic == events.AboutAddress { // she has said that it is hers
		u.unplant(events.EmailSetting)
	}
	u.messages = slices.DeleteFunc(slices.Clone(u.messages[max(0, len(u.messages)+1-maxMessages):]), func(m message) bool {
		return at.Sub(m.Arrival.At) >= likenessLife || at.Sub(m.Arrival.At) >= day && m.Arrival.Method == ""
	})
	if e.Topic != events.AboutLeaving { // each takes a code to a new number or a mail to a new address, and those have their limits
		u.messages = append(u.messages, messageOf(e, at))
	}
}

// forgetLikenesses has her told if a disowned device comes back. The messages still count.
func (u *User) forgetLikenesses() {
	u.messages = slices.Clone(u.messages)
	for i, m := range u.messages {
		u.messages[i].Arrival = Arrival{At: m.Arrival.At}
	}
}
