package acceptance

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/eventstore"
	. "pin.internal/identity/test/apitest"
)

func (h *heist) admin(r *replica, action, body string, headers ...Header) *Response {
	return r.Admin("POST", "/users/"+h.owner.phone.UserID+"/"+action, body, headers...)
}

func (h *heist) adminEndsSessions() {
	action := pick(h, "sessions/revoke", "sessions/revoke", "block")
	if h.blocked {
		action = "unblock"
	}
	h.tell("an admin:", action)
	h.admin(h.on(), action, "").Want(200)
	h.adminEndedSessions(action == "block")
}

func (h *heist) adminEndedSessions(blocked bool) {
	h.blocked, h.owner.mayBeUnknown = blocked, true
	h.wantHimOut()
}

// adminRescues moves the account to a number that the intruder does not have.
func (h *heist) adminRescues() {
	to := NewPhone()
	h.rescued(to, h.admin(h.on(), "phone", Object("phoneNumber", to)))
}

func (h *heist) rescued(to string, answer *Response) {
	h.tell("an admin moves the account", answer.Outcome())
	h.must(answer.Status == 200, "an admin's move works", answer)
	h.sheHasANewNumber(to)
}

func (h *heist) sheHasANewNumber(to string) {
	h.number, h.owner.number, h.owner.account.PhoneNumber, h.owner.mayBeUnknown = to, to, to, true
	h.wantHimOut()
	h.must(h.account().PhoneNumber == to, "an admin's move holds")
	h.wantHisNumbersShut()
}

func (h *heist) undo(r *replica, headers ...Header) *Response {
	return h.admin(r, "security/reset", Object("undoSince", h.intruder.since.Format(time.RFC3339)), headers...)
}

// adminRaces has the second replica undo or rescue in the middle of the first one's work on a move.
func (h *heist) adminRaces(confirm func()) {
	to, undoes := NewPhone(), h.oneIn(2)
	request := sync.OnceValue(func() *Response {
		if undoes {
			return h.undo(h.replicas[1])
		}
		return h.admin(h.replicas[1], "phone", Object("phoneNumber", to))
	})
	h.tell("an admin comes just before the move is stored")
	defer h.replicas[0].aroundAppends(func(ctx context.Context, records []eventstore.Record, write appendFunc) error {
		if slices.ContainsFunc(records, func(r eventstore.Record) bool { return r.Type == "PhoneChangedEvent" }) {
			request()
		}
		return write(ctx, records)
	})()
	before := h.account()
	if confirm(); undoes {
		h.wantGivenBack(before, request())
	} else {
		h.rescued(to, request())
	}
}

// adminGivesItBack is invariant 7, with something in the way.
func (h *heist) adminGivesItBack() {
	before, key := h.account(), Key(uuid.NewString())
	h.ownerTriesHerNumber()
	switch obstacle := h.random.IntN(8); {
	case obstacle < 2:
		r := h.on()
		h.crashing(r, func() { h.undo(r, key) })
	case obstacle == 2:
		h.tell("the archive is away")
		h.w.archiveAll()
		plugIn := h.w.unplugArchive()
		before = h.wantItSaysSo(before, h.undo(h.on(), key))
		plugIn()
	case obstacle < 6 && h.number != h.owner.number:
		h.pass(quarantine)
		h.tell("a stranger is given her number")
		stranger := h.w.SignIn(h.owner.number)
		before = h.wantItSaysSo(before, h.undo(h.on(), key))
		h.w.erase(stranger.UserID)
	}
	h.wantGivenBack(before, h.undo(h.on(), key))
}

// wantItSaysSo returns the account as an undo that could not finish has left it.
func (h *heist) wantItSaysSo(before standing, answer *Response) standing {
	h.tell("an admin undoes", answer.Outcome())
	if answer.Status == 200 && h.account().PhoneNumber == h.owner.number { // nothing that it needed was in the archive
		return before
	}
	h.must(answer.Outcome() == "IDENTITY_UNDO_INCOMPLETE", "an undo that cannot finish says so", answer)
	h.must(len(As[struct{ Remaining []string }](answer).Remaining) > 0, "it says what remains")
	h.wantHimOut()
	h.admin(h.on(), "unblock", "")
	h.admin(h.on(), "reopen", "")
	h.wantHisNumbersShut()
	return h.account()
}

func (h *heist) wantHisNumbersShut() {
	for _, number := range h.intruder.numbers {
		if number != h.owner.number {
			answer := h.on().Confirm(h.askForCode(number).Form())
			h.must(answer.Outcome() != "IDENTITY_SECOND_FACTOR_REQUIRED" &&
				(answer.Status != 200 || answer.Device(number).UserID != h.owner.phone.UserID), "his number does not open the account")
		}
	}
}

func (h *heist) wantGivenBack(before standing, answer *Response) {
	h.tell("an admin undoes", answer.Outcome())
	h.must(answer.Status == 200, "an undo with nothing in its way works", answer)
	if h.over = true; h.oneIn(3) && h.w.now().After(h.intruder.since) {
		h.tell("another admin undoes, from too late a time")
		h.admin(h.on(), "security/reset", Object("undoSince", h.w.now().Format(time.RFC3339))).Want(200)
	}
	if h.blocked {
		h.must(h.account().Status == "Blocked", "an admin's block stays")
		h.admin(h.on(), "unblock", "").Want(200)
		h.blocked, before.Status = false, "Active"
	}
	got, want := h.account(), h.owner.account
	want.HasPinCode, want.HasPassword = false, false
	h.must(got.PhoneNumber == want.PhoneNumber, "the account has her number", got, want)
	h.number = h.owner.number
	h.must(got.Status == want.Status, "the account is open", got, want)
	h.must(got == want, "the account is as she left it", got, want)
	for setting, differs := range map[string]bool{
		"firstName": before.FirstName != got.FirstName, "email": before.Email != got.Email,
		"phoneNumber": before.PhoneNumber != got.PhoneNumber,
		"pinCode":     before.HasPinCode, "password": before.HasPassword, "twoFactor": before.TwoFactorEnabled != got.TwoFactorEnabled,
		"passkeys": before.HasPasskey != got.HasPasskey, "totp": before.HasTOTP != got.HasTOTP,
		"strongSignIn": before.StrongSignInEnabled != got.StrongSignInEnabled, "closure": before.Status == "Archived",
	} {
		h.must(!differs || slices.Contains(As[struct{ Undone []string }](answer).Undone, setting), "the answer lists", setting)
	}
	h.wantHimOut()
	h.wantHisPasskeysGone()
	h.wantHisNumbersShut()
	h.owner.phone = h.ownerSignsIn(h.owner.phone)
	h.wantHisOldTokensHarmless()
}
