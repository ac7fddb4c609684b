package user

import (
	"errors"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

const (
	// messagesPerDay holds for each channel and topic, and apart for devices on probation. Past it, only what is new that day is told.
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
	At          time.Time
	// Said is the changes, or the proof of a new device.
	Said []string `json:",omitempty"`
	// Likeness is that of a new device, until any device is thrown out.
	Likeness Arrival `json:",omitzero"`
}

var errToldBefore = errors.New("an earlier message stands for this one")

func isArrival(event events.Event) bool {
	e, ok := event.(*events.UserSignedIn)
	return ok && e.Via.IsZero()
}

// changeIn returns the change to a way in that an event makes, if any.
func changeIn(event events.Event) events.Notice {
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

// NewsIn returns the change to her account that an event makes, as the owner is told of it.
func NewsIn(event events.Event) events.Notice {
	if e, ok := event.(*events.EmailChanged); ok && e.Email.Value == "" {
		return "EmailRemoved"
	} else if e, ok := event.(*events.UserStatusChanged); ok && e.Status == events.Closed {
		return "AccountClosed"
	}
	return changeIn(event)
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
		if told.App = n.on.App; !n.actor.Via.IsZero() {
			told.App = n.actor.App
		}
		told.OnProbation = !n.after.isTrusted(n.actor.KnownDevice, n.now)
	}
	var newcomer id.KnownDevice
	for _, event := range decided {
		if e, ok := event.(*events.UserSignedIn); ok && n.isNewDevice(e) {
			told.Topic, told.Method, told.Device = events.AboutNewDevice, arrivalOf(e, n.now).Method, e.Device
			newcomer = e.KnownDevice
		} else if change := NewsIn(event); change != "" && !slices.Contains(told.Changes, change) {
			told.Topic, told.Changes = events.AboutChange, append(told.Changes, change)
		}
		if moved, ok := event.(*events.PhoneChanged); ok {
			provedSMS = moved.Proven
		}
	}
	var isHeard, isWithheld bool
	send := func(is bool, topic events.Topic, channel events.Channel, to string) {
		m := told
		m.Topic, m.Channel, m.To = topic, channel, events.Private(to)
		if !is || topic == "" || to == "" {
			return
		}
		m.Brief = n.before.isPlantedRecipient(to, n.now)
		err := n.after.allow(&m, n.now)
		if err == nil {
			due = append(due, &m)
		}
		isHeard, isWithheld = isHeard || !errors.Is(err, fault.RateLimited), isWithheld || errors.Is(err, fault.RateLimited)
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
	if isWithheld && !isHeard && !n.after.probationOn(newcomer).Terms.Until.IsZero() { // or decoys could buy him three quiet days
		due = append(due, &events.ProbationProlonged{KnownDevices: []id.KnownDevice{newcomer}})
	}
	return due
}

// isPlantedRecipient reports whether a number or an address is firmly marked as a disowned device's.
func (u *User) isPlantedRecipient(to string, now time.Time) bool {
	return slices.ContainsFunc(u.planted, func(p plant) bool {
		return p.Firm && u.isShown(p, now) &&
			(p.Setting == events.EmailSetting && to == u.profile.Email || p.Setting == events.PhoneSetting && to == u.profile.Phone.E164())
	})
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

// isCounted leaves out what has limits of its own: a change by staff, and a move to another number or address.
func isCounted(m *events.MessageDue) bool {
	return m.Topic != events.AboutLeaving && (m.Topic != events.AboutChange || !m.SessionID.IsZero())
}

// allow refuses a message that would say nothing new, or is over its allowance. It marks the last that is within it.
func (u *User) allow(m *events.MessageDue, now time.Time) error {
	if !isCounted(m) {
		return nil
	}
	next, today, ofAKind := messageOf(m, now), []time.Time{}, 0
	for _, sent := range u.messages {
		age := now.Sub(sent.At)
		if sent.Topic != m.Topic || sent.Channel != m.Channel || age >= likenessLife {
			continue
		}
		if sent.OnProbation == m.OnProbation && age < day {
			today = append(today, sent.At)
			next.Said = slices.DeleteFunc(next.Said, func(s string) bool { return slices.Contains(sent.Said, s) })
		}
		if m.Topic == events.AboutNewDevice && sent.Likeness.looksLike(next.Likeness) {
			return errToldBefore
		} else if m.Topic == events.AboutNewDevice && m.Channel == events.BySMS && sent.Likeness.isOfAKind(next.Likeness) {
			ofAKind++
		}
	}
	switch {
	case ofAKind >= smsPerKind:
		return fault.RateLimited
	case len(today) >= messagesPerDay && len(next.Said) == 0:
		return fault.RateLimited.RetryAfter(today[0].Add(day).Sub(now))
	}
	m.Last = len(today)+1 >= messagesPerDay || ofAKind+1 == smsPerKind
	return nil
}

func messageOf(e *events.MessageDue, at time.Time) message {
	m := message{Topic: e.Topic, Channel: e.Channel, OnProbation: e.OnProbation, At: at}
	for _, change := range e.Changes {
		m.Said = append(m.Said, string(change))
	}
	if e.Topic == events.AboutNewDevice {
		m.Said, m.Likeness = []string{string(e.Method)}, Arrival{Method: e.Method, Platform: e.Platform, From: e.Device.Value}
	}
	return m
}

func (u *User) applyMessage(e *events.MessageDue, at time.Time) {
	u.messages = slices.DeleteFunc(slices.Clone(u.messages[max(0, len(u.messages)+1-maxMessages):]), func(m message) bool {
		return at.Sub(m.At) >= likenessLife || at.Sub(m.At) >= day && m.Likeness == Arrival{}
	})
	if isCounted(e) {
		u.messages = append(u.messages, messageOf(e, at))
	}
}

// forgetLikenesses has her told if a device that was thrown out comes back. The messages still count.
func (u *User) forgetLikenesses() {
	u.messages = slices.Clone(u.messages)
	for i := range u.messages {
		u.messages[i].Likeness = Arrival{}
	}
}

// Language returns that of the owner's messages, or nothing for the default one.
func (u *User) Language() events.Language { return u.language }
