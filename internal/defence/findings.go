package defence

import (
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
)

// least is how many accounts make a finding under each rule.
var least = map[events.Rule]int{ //nolint:exhaustive // those for staff have settings
	events.Guessing: 10, events.NewDevices: 10, events.ChangeOnProbation: 1, events.ReusedTokens: 5, events.DisownedDevice: 1,
	events.CodeRequests: 30, events.CopiedTokens: 5, events.UnaskedApproval: 1,
}

// The two spans in which accounts are counted.
const (
	Day   = 24 * time.Hour
	Burst = 10 * time.Minute
)

// RegularsSince is how far back the accounts count that use a source as a matter of course.
const RegularsSince = 90 * Day

// Clue is a sign of an attack on one account, or on one number that has none.
type Clue struct {
	Rule events.Rule
	By   events.SourceKind
	From events.Device
	// Follows says that it joins a finding, and does not count towards one.
	Follows bool
}

// Clues returns what an event gives the rules to count.
func Clues(s events.Stored) (all []Clue) {
	add := func(is bool, clue Clue, kinds ...events.SourceKind) {
		for _, clue.By = range kinds {
			if is && SourceOf(clue.By, clue.From) != (Source{}) {
				all = append(all, clue)
			}
		}
	}
	addOnce := func(clue Clue) {
		add(clue.From.ID != "", clue, events.DeviceSource)
		add(clue.From.ID == "", clue, events.NetworkSource)
	}
	from, each := s.Origin().Value, []events.SourceKind{events.DeviceSource, events.NetworkSource, events.WideSource}
	switch e := s.Event.(type) {
	case *events.SignInFailed:
		add(e.KnownDevice.IsZero(), Clue{Rule: events.Guessing, From: from}, each...)
	case *events.SignInRefused:
		isGuess := e.NewNumber || !s.Owner.IsZero() && (e.OverBudget || e.Refusal == fault.SignInFailed)
		add(isGuess, Clue{Rule: events.Guessing, From: from}, each...)
	case *events.PhoneCodeRequested:
		add(true, Clue{Rule: events.CodeRequests, From: from}, each...)
	case *events.CodeRequested:
		add(e.KnownDevice.IsZero() && !e.Fixed, Clue{Rule: events.CodeRequests, From: from}, each...)
	case *events.UserSignedIn:
		add(!e.Returning, Clue{Rule: events.NewDevices, From: from}, each...)
		// The guesses that were right matter most.
		add(!e.Returning && e.Method.IsSecret(), Clue{Rule: events.Guessing, From: from, Follows: true}, each...)
	case *events.ChangeRefused:
		addOnce(Clue{Rule: events.ChangeOnProbation, From: from})
	case *events.ShownWithoutKey:
		add(true, Clue{Rule: events.CopiedTokens, From: from}, each...)
	case *events.DeviceDisowned:
		addOnce(Clue{Rule: events.DisownedDevice, From: e.Device.Value})
	case *events.ApprovalDeclined: // an erased person's has no origin, and gives no clue
		client := events.Device{ID: string(e.Client)}
		add(e.Unasked && from != events.Device{}, Clue{Rule: events.UnaskedApproval, From: client}, events.ClientSource)
	case *events.SessionRevoked: // either of the two may be the thief
		add(e.Reason == events.TokenReuse, Clue{Rule: events.ReusedTokens, From: e.Presenter.Value}, each...)
		add(e.Reason == events.TokenReuse, Clue{Rule: events.ReusedTokens, From: e.Holder.Value}, each...)
	default:
	}
	return all
}

// MayGiveClues spares opening the other events.
func MayGiveClues(event events.Event) bool {
	switch e := event.(type) {
	case *events.SignInFailed, *events.SignInRefused, *events.PhoneCodeRequested, *events.ChangeRefused, *events.DeviceDisowned,
		*events.ShownWithoutKey, *events.ApprovalDeclined:
		return true
	case *events.CodeRequested:
		return e.KnownDevice.IsZero()
	case *events.UserSignedIn:
		return !e.Returning
	case *events.SessionRevoked:
		return e.Reason == events.TokenReuse
	default:
		return false
	}
}

// Tally is what is known of one source under one rule, as of its latest clue.
type Tally struct {
	Rule events.Rule
	// InADay and InABurst count the accounts and other numbers that gave a clue, since the source's last finding was closed.
	InADay, InABurst int
	// Regulars counts the accounts that had a session there before that day. A carrier's address has thousands.
	Regulars int
	// Open says that the source has a finding already.
	Open bool
}

// Span returns how far back the clues belong in a finding, or zero if they make none.
// Among many regulars some always have a new phone or a bad memory, so there it takes more accounts.
func (t Tally) Span() time.Duration {
	enough := least[t.Rule]
	switch shared := enough > 1 && t.Regulars/10 > enough; {
	case !shared && (t.Open || t.InADay >= enough), shared && t.InADay >= t.Regulars/10:
		return Day
	case shared && t.InABurst >= max(enough, t.Regulars/200):
		return Burst
	}
	return 0
}
