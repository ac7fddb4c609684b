package relay

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// logoutPatience is long after an app has had to refresh, and so has learnt of the logout anyway.
const logoutPatience = 24 * time.Hour

// backChannel tells an app that one of its sessions has ended, as OpenID Connect Back-Channel Logout says.
type backChannel struct{ app clients.Client }

// appOf names the app whose session an event ends. Whether it has a back channel is looked up only for sending.
func appOf(s events.Stored) (_ backChannel, isApps bool) {
	revoked, ok := s.Event.(*events.SessionRevoked)
	if !ok {
		return backChannel{}, false
	}
	return backChannel{clients.Client{ID: string(revoked.App)}}, revoked.App != "" && revoked.App != events.HostedPages
}

func (r Receivers) backChannelOf(ctx context.Context, name string) (receiver, error) {
	app, err := r.Clients.Find(ctx, name)
	if errors.Is(err, fault.Unauthorized) || app.BackchannelURI == "" && err == nil {
		err = fault.NotFound
	}
	return backChannel{app}, err
}

func (b backChannel) name() string { return appNames + b.app.ID }

func (backChannel) width() int { return usualWidth }

func (b backChannel) lettersOf(s events.Stored) []letter {
	if of, isApps := appOf(s); !isApps || of.app.ID != b.app.ID {
		return nil
	}
	return []letter{b.logout(s.ID, s.Owner, id.FamilyOf(s.Event.(*events.SessionRevoked).SessionID))}
}

func (b backChannel) logout(message id.Event, user id.User, family id.Family) letter {
	return letter{id: message, urgent: true, patience: logoutPatience, send: func(ctx context.Context, f *forwarding, _ bool) error {
		signed, err := f.Tokens.IssueLogout(ctx, b.app, user, family)
		if err != nil {
			return err
		}
		form, header := url.Values{"logout_token": {signed.Reveal()}}, http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
		isFinal := func(a answer) bool { return a.status == http.StatusBadRequest }
		return post(ctx, b.app.BackchannelURI, header, []byte(form.Encode()), isFinal)
	}}
}

// LostSession is an app's session that the log no longer has, so no event can end it.
type LostSession struct {
	App    events.App
	User   id.User
	Family id.Family
}

// LogOut queues the logouts of lost sessions. It bears repeating.
func (q Queue) LogOut(ctx context.Context, lost []LostSession) error {
	if len(lost) == 0 {
		return nil
	}
	var (
		receivers []string
		families  []id.Family
		users     []id.User
	)
	for _, s := range lost {
		receivers, families, users = append(receivers, appNames+string(s.App)), append(families, s.Family), append(users, s.User)
	}
	_, err := q.DB.Exec(ctx, `insert into deliveries select receiver, family, family, 0, owner
		from unnest($1::text[], $2::uuid[], $3::uuid[]) as lost (receiver, family, owner) on conflict do nothing`,
		receivers, families, users)
	return err
}

// withoutEvent is the logout of a lost session.
func (b backChannel) withoutEvent(message id.Event, state string) letter {
	var user id.User
	if user.UnmarshalText([]byte(state)) != nil {
		return letter{}
	}
	return b.logout(message, user, id.Family(message))
}
