package projections_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
)

// projected is a log whose projector runs.
type projected struct {
	*logtest.Log
	t *testing.T
}

func openProjected(t *testing.T) projected {
	l := logtest.Open(t)
	project(l, l.ReadModels)
	return projected{l, t}
}

// models returns them once they hold the whole log, so that no query gives up on a busy machine.
func (p projected) models() *projections.ReadModels {
	head, err := p.Events.Head(p.t.Context())
	NoError(p.t, err)
	for _, name := range p.ReadModels.Names() {
		Eventually(p.t, name+" has caught up", func() bool {
			at, err := p.ReadModels.Bookmark(p.t.Context(), name)
			return err == nil && !at.Before(head)
		})
	}
	return p.ReadModels
}

func (p projected) signInFrom(device events.Device) *events.UserSignedIn {
	signIn := p.SignIn()
	signIn.Device = events.Private(device)
	return signIn
}

// revoke signs a user in, and ends that session.
func (p projected) revoke(owner id.User, reason events.Reason) id.Session {
	signIn := p.SignIn()
	p.Append(owner, signIn, &events.SessionRevoked{SessionID: signIn.SessionID, UserID: owner, Reason: reason})
	return signIn.SessionID
}

func (p projected) poll(after projections.Cursor, limit int) (projections.FeedPage[wire.RevokedSession], error) {
	noWait, cancel := context.WithCancel(p.t.Context())
	cancel()
	return p.models().RevokedFeed(p.t.Context(), projections.Poll{After: after, Limit: limit, Wait: noWait})
}

// feed reads the gateways' feed to its end.
func (p projected) feed(after projections.Cursor, limit int) (sessions []id.Session, end projections.Cursor) {
	for {
		page, err := p.poll(after, limit)
		NoError(p.t, err)
		for _, item := range page.Items {
			sessions = append(sessions, item.SessionID)
		}
		if after = page.Next; !page.HasMore {
			return sessions, after
		}
	}
}

// revocations reads the ledger to its end, one to a page.
func (p projected) revocations(f projections.Filter) (sessions []id.Session) {
	for f.Limit = 1; ; {
		page, err := p.models().Revocations(p.t.Context(), f)
		NoError(p.t, err)
		for _, item := range page.Items {
			sessions = append(sessions, item.SessionID)
		}
		if page.NextCursor == nil {
			return sessions
		}
		f.After, err = projections.ParseCursor(*page.NextCursor)
		NoError(p.t, err)
	}
}

// users reads the list to its end, one to a page.
func (p projected) users(status events.Status) (all []id.User) {
	for q := (projections.UserQuery{Status: status, Limit: 1}); ; {
		page, next, err := p.models().Users(p.t.Context(), q)
		NoError(p.t, err)
		if all = append(all, page...); next == nil {
			return all
		}
		q.After, err = projections.ParseUserCursor(*next)
		NoError(p.t, err)
	}
}

func (p projected) search(term projections.Term) map[id.User]bool {
	matches, err := p.models().Search(p.t.Context(), projections.Search{Term: term, Limit: 10})
	NoError(p.t, err)
	found := map[id.User]bool{}
	for _, match := range matches {
		found[match.UserID] = true
	}
	return found
}

func generation(of id.Session, n uint32) id.Session { return id.SessionOf(id.FamilyOf(of), n) }

func TestSessionsAreListedNewestFirstWithTheStatusThatTheyHaveNow(t *testing.T) {
	t.Parallel()
	p := openProjected(t)
	expired := p.SignIn()
	owner := p.NewUser(expired)
	revoked := p.revoke(owner, events.AdminBlock)
	p.Advance(time.Hour)
	rotated := p.SignIn()
	active := generation(rotated.SessionID, 1)
	p.Append(owner, rotated, &events.SessionRotated{SessionID: active, ExpiresAt: rotated.ExpiresAt})
	p.NewUser(p.SignIn())

	type row struct {
		ID     id.Session
		Status wire.SessionStatus
	}
	list := func(q projections.SessionQuery) (rows []row) {
		q.User = owner
		found, err := p.models().Sessions(t.Context(), q)
		NoError(t, err)
		for _, s := range found {
			rows = append(rows, row{s.ID, s.Status})
		}
		return rows
	}
	want := []row{{active, "Active"}, {rotated.SessionID, "Rotated"}, {revoked, "Revoked"}, {expired.SessionID, "Expired"}}
	Equal(t, "all", list(projections.SessionQuery{Limit: 10}), want)
	Equal(t, "a later page", list(projections.SessionQuery{After: active, Limit: 2}), want[1:3])
	for _, only := range want {
		Equal(t, string(only.Status), list(projections.SessionQuery{Status: only.Status, Limit: 10}), []row{only})
	}
}

func TestTheFeedNamesEverySessionOfARevokedFamilyWhoseTokenCouldBeAlive(t *testing.T) {
	t.Parallel()
	p := openProjected(t)
	signIn := p.SignIn()
	owner, first := p.NewUser(signIn), signIn.SessionID
	for n := range uint32(2) {
		p.Append(owner, &events.SessionRotated{SessionID: generation(first, n+1), ExpiresAt: signIn.ExpiresAt})
	}
	p.Append(owner, &events.SessionRevoked{
		SessionID: generation(first, 2), UserID: owner, Reason: events.AdminBlock, LiveFrom: 1, LostEvents: 1,
	})
	want := []id.Session{generation(first, 1), generation(first, 2), generation(first, 3), p.revoke(owner, events.UserLogout)}

	p.Advance(accesstoken.MaxRemembered - time.Second)
	for _, limit := range []int{1, 2, 3, 100} {
		got, _ := p.feed(projections.Cursor{}, limit)
		Equal(t, fmt.Sprint("in pages of ", limit), got, want)
	}
	p.Advance(time.Second)
	got, _ := p.feed(projections.Cursor{}, 100)
	Equal(t, "once every token has expired", got, nil)
}

func TestTheFeedGoesOnFromItsOwnCursorAndRefusesOneOfAnotherHistory(t *testing.T) {
	t.Parallel()
	p := openProjected(t)
	owner := p.NewUser()
	p.revoke(owner, events.UserLogout)
	_, cursor := p.feed(projections.Cursor{}, 100)
	later := p.revoke(owner, events.UserLogout)
	news, _ := p.feed(cursor, 100)
	Equal(t, "the news", news, []id.Session{later})

	otherEvent, noEvent, beyondTheHead := cursor, cursor, cursor
	otherEvent.Event, noEvent.Event, beyondTheHead.Position.Commit = id.NewEvent(), id.Event{}, 1<<40
	for _, foreign := range []projections.Cursor{otherEvent, noEvent, beyondTheHead} {
		_, err := p.poll(foreign, 100)
		WantError(t, err, fault.CursorExpired)
	}
}

func TestEachFilterOfTheLedgerPicksOnlyItsOwnRevocations(t *testing.T) {
	t.Parallel()
	p := openProjected(t)
	anna, boris := p.NewUser(), p.NewUser()
	first := p.revoke(anna, events.UserLogout)
	p.Advance(time.Minute)
	middle, second := p.Now(), p.revoke(boris, events.TokenReuse)
	p.Advance(time.Minute)
	third := p.revoke(anna, events.TokenReuse)

	for name, c := range map[string]struct {
		filter projections.Filter
		want   []id.Session
	}{
		"none":                  {projections.Filter{}, []id.Session{first, second, third}},
		"a user":                {projections.Filter{User: anna}, []id.Session{first, third}},
		"a reason":              {projections.Filter{Reason: events.TokenReuse}, []id.Session{second, third}},
		"any session of family": {projections.Filter{Session: generation(second, 5)}, []id.Session{second}},
		"from, which counts":    {projections.Filter{From: middle}, []id.Session{second, third}},
		"to, which does not":    {projections.Filter{To: middle}, []id.Session{first}},
	} {
		c.filter.Order = wire.OldestFirst
		Equal(t, name, p.revocations(c.filter), c.want)
		c.filter.Order = wire.NewestFirst
		slices.Reverse(c.want)
		Equal(t, name+", the newest first", p.revocations(c.filter), c.want)
	}
}

func TestAnEventThatWasEditedInTheDatabaseIsReportedAndNotProjected(t *testing.T) {
	t.Parallel()
	p := projected{logtest.Open(t), t}
	framed := p.NewUser()
	p.revoke(framed, events.AdminBlock)
	honest := p.revoke(p.NewUser(), events.AdminBlock)
	p.Exec(`update events set id = gen_random_uuid() where stream = $1 and revision = 2`, events.UserStream(framed))

	project(p.Log, p.ReadModels)
	Equal(t, "revocations", p.revocations(projections.Filter{Order: wire.OldestFirst}), []id.Session{honest})
	Equal(t, "damaged streams", p.Damaged(), []string{events.UserStream(framed)})
}

func TestAUserIsListedUnderTheLatestStatus(t *testing.T) {
	t.Parallel()
	p := openProjected(t)
	add := func(then ...events.Event) id.User {
		p.Advance(time.Second)
		return p.NewUser(then...)
	}
	status := func(to events.Status) events.Event { return &events.UserStatusChanged{Status: to} }
	invited, active, blocked := add(), add(p.SignIn()), add(p.SignIn(), status(events.Blocked))
	pardoned := add(p.SignIn(), status(events.Blocked), status(events.Active))

	Equal(t, "all", p.users(""), []id.User{invited, active, blocked, pardoned})
	Equal(t, "invited", p.users(events.Invited), []id.User{invited})
	Equal(t, "active", p.users(events.Active), []id.User{active, pardoned})
	Equal(t, "blocked", p.users(events.Blocked), []id.User{blocked})
}

func TestASearchFindsTheAccountsOfAnAddressANetworkOrADevice(t *testing.T) {
	t.Parallel()
	p := openProjected(t)
	anna := p.NewUser(p.signInFrom(events.Device{ID: "pixel", IPAddress: "203.0.113.7"}))
	boris := p.NewUser(p.signInFrom(events.Device{ID: "iphone", IPAddress: "203.0.113.8"}))
	vera := p.NewUser(p.signInFrom(events.Device{ID: "pixel", IPAddress: "198.51.100.7"}))

	for term, want := range map[projections.Term]map[id.User]bool{
		{Kind: projections.Address, Value: "203.0.113.7"}:    {anna: true},
		{Kind: projections.Network, Value: "203.0.113.0/24"}: {anna: true, boris: true},
		{Kind: projections.DeviceID, Value: "pixel"}:         {anna: true, vera: true},
		{Kind: projections.Address, Value: "192.0.2.1"}:      nil,
	} {
		Equal(t, term.Value, p.search(term), want)
	}
}

func TestAnErasureDeletesTheKeyAndEveryWayToFindThePersonButKeepsTheirRevocations(t *testing.T) {
	t.Parallel()
	p := openProjected(t)
	shared, term := events.Device{ID: "tablet", IPAddress: "203.0.113.7"}, projections.Term{Kind: projections.DeviceID, Value: "tablet"}
	erased, kept := p.NewUser(p.signInFrom(shared)), p.NewUser(p.signInFrom(shared))
	revoked := p.revoke(erased, events.UserDeleted)
	Equal(t, "found before", p.search(term), map[id.User]bool{erased: true, kept: true})

	p.Append(erased, &events.UserErased{})
	Equal(t, "found afterwards", p.search(term), map[id.User]bool{kept: true})
	Equal(t, "listed", p.users(""), []id.User{kept})
	for _, table := range []string{"vault", "numbers", "sightings"} {
		Equal(t, "rows in "+table, p.Count(`select count(*) from `+table+` where user_id = $1`, erased), 0)
	}
	Equal(t, "revocations", p.revocations(projections.Filter{User: erased, Order: wire.OldestFirst}), []id.Session{revoked})
}

func TestADenialIsInForceUntilItIsLiftedOrItsTimeIsUp(t *testing.T) {
	t.Parallel()
	p := openProjected(t)
	order := func(event events.Event) {
		NoError(t, p.Replica().Audit(t.Context(), events.Actor{Kind: events.Admin, ID: id.NewUser()}, event))
	}
	inForce := func() (devices []string) {
		denials, err := p.models().Denials(t.Context(), id.Denial{})
		NoError(t, err)
		for _, denial := range denials {
			devices = append(devices, denial.DeviceID)
		}
		return devices
	}
	for i, device := range []string{"brief", "lifted", "lasting"} {
		order(&events.DenialAdded{
			Denial: id.Denial{byte(i + 1)}, By: events.DeviceSource, Source: events.Private(device),
			Until: p.Now().Add(time.Duration(i+1) * time.Hour),
		})
	}
	Equal(t, "at first", inForce(), []string{"brief", "lifted", "lasting"})
	order(&events.DenialRemoved{Denial: id.Denial{2}})
	Equal(t, "once one is lifted", inForce(), []string{"brief", "lasting"})
	p.Advance(time.Hour)
	Equal(t, "an hour later", inForce(), []string{"lasting"})
}

func TestAnAddressIsSearchedForInOneSpelling(t *testing.T) {
	for text, want := range map[string]projections.Term{
		"::ffff:203.0.113.7": {Kind: projections.Address, Value: "203.0.113.7"},
		"203.0.113.7/32":     {Kind: projections.Address, Value: "203.0.113.7"},
		"203.0.113.7/24":     {Kind: projections.Network, Value: "203.0.113.0/24"},
		"[2001:DB8:0::1]":    {Kind: projections.Address, Value: "2001:db8::1"},
		"2001:db8:1:2::1/48": {Kind: projections.Network, Value: "2001:db8:1::/48"},
	} {
		got, err := projections.AddressTerm(text)
		NoError(t, err)
		Equal(t, text, got, want)
	}
	for _, text := range []string{"", "example.test", "203.0.113.0/16"} {
		_, err := projections.AddressTerm(text)
		WantError(t, err, projections.ErrBadAddress)
	}
}
