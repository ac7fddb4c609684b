package signin

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// RefreshRequest is what a caller shows to refresh, or to sign out without an access token.
type RefreshRequest struct {
	// Tokens can be several, some of them stale, since a browser may hold several cookies.
	Tokens []secret.Text
	// IdempotencyKey may be empty. Key is the one that the caller has proved, if any.
	IdempotencyKey secret.Text
	Key            events.Thumbprint
	// From is zero if an app's server asks. Nothing then says where the person is, so no denial of a network applies.
	From events.Device
	// App is zero on the API.
	App clients.Client
	Narrowing
}

// Refresh rotates a session.
func (s Sessions) Refresh(ctx context.Context, r RefreshRequest) (Grant, error) {
	bearer, err := s.pickRefreshToken(ctx, r, commands.ByOwner)
	if err != nil {
		return Grant{}, err
	}
	presented, policy := s.presented(bearer, r), s.policyFor(r.App)
	throttled := sync.OnceValue(func() error { return s.PerFamily.Take(id.FamilyOf(bearer.Session)) })
	var (
		reach   clients.Reach
		grant   Grant
		signErr error
	)
	sign := func(outcome journal.Outcome) {
		session, _ := outcome.User.ActiveSession(bearer.Session, outcome.At)
		grant, signErr = s.grant(outcome, session.AsRefreshed(r.From.Network()).Under(policy).HeldWith(r.Key), bearer.Shortcut, reach)
		if signErr == nil && clients.HasScope(reach.Scope, oidc.ScopeOpenID) {
			grant.IDToken, signErr = s.Tokens.RenewID(ctx, r.App, grant.User, grant.Session, grant.Access)
		}
	}
	outcome, err := s.rotate(ctx, bearer, sign, func(u *user.User, now time.Time) ([]events.Event, error) {
		decided, refusal := u.Refresh(presented, policy, now)
		if refusal != nil { // only good tokens count, or a thief could use up the allowance, and hide a reuse or stall the owner
			return decided, refusal
		}
		before, _ := u.ActiveSession(bearer.Session, now)
		var tooWide error
		reach, tooWide = s.reachOf(r.App, before.Scope, before.Resources, r.Narrowing)
		if err := cmp.Or(s.Denied.CheckSession(r.From, before.Device, now), throttled(), tooWide); err != nil {
			return nil, err
		}
		return decided, nil
	})
	if errors.Is(err, user.ErrWithoutKey) {
		s.Copies.Note(ctx, bearer.User, events.ShownWithoutKey{Token: events.RefreshToken, SessionID: bearer.Session})
	}
	if err != nil {
		return Grant{}, err
	}
	if grant.User != outcome.User { // a retry commits nothing
		sign(outcome)
	}
	return grant, signErr
}

// rotate runs a rule for whoever shows a refresh token or a cookie.
func (s Sessions) rotate(
	ctx context.Context, holder token.Bearer, meanwhile func(journal.Outcome), decide journal.Decision,
) (journal.Outcome, error) {
	request := commands.Anonymously(holder.User)
	request.Session, request.Meanwhile = holder.Session, meanwhile
	outcome, err := s.Journal.Update(ctx, request, decide)
	if err != nil && slices.ContainsFunc(outcome.Events, isReuse) {
		s.Log.WarnContext(ctx, "refresh-token-reused", "userId", holder.User, "sessionId", holder.Session)
	}
	return outcome, err
}

func isReuse(event events.Event) bool {
	revoked, is := event.(*events.SessionRevoked)
	return is && revoked.Reason == events.TokenReuse
}

func (s Sessions) presented(bearer token.Bearer, r RefreshRequest) user.Presented {
	presented := user.Presented{
		Session: bearer.Session, From: r.From, App: events.App(r.App.ID), Registration: r.App.Registration,
		Key: r.Key, SignedByApp: r.App.Signs(),
	}
	if r.IdempotencyKey != "" {
		keys := s.retryKeys([]byte("refresh"), bearer.Session[:], []byte(r.IdempotencyKey))
		presented.RetryKey, presented.RetryAliases = keys[0], keys[1:]
	}
	return presented
}

// retryKeys hashes a secret under each generation of keys, the current one first.
func (s Sessions) retryKeys(parts ...[]byte) (keys []events.RetryKey) {
	const size = 16
	for _, hash := range s.Keys.Fingerprints(parts...) {
		keys = append(keys, events.RetryKey(base64.RawURLEncoding.EncodeToString(hash[:size])))
	}
	return keys
}

func (s Sessions) genuineRefreshTokens(texts []secret.Text) (genuine []token.Bearer) {
	for _, text := range texts {
		for _, keys := range s.Keys.Accepted() {
			if bearer, ok := token.ParseRefresh(keys.RefreshTokens, text); ok {
				bearer.Unproved = true // only a rule can tell whether it needs a key
				genuine = append(genuine, bearer)
				break
			}
			if keys.Stage == keyring.Complete && s.Now().Sub(keys.InUseFrom) > s.Policy.SessionMaxTTL {
				break // no session lives that an earlier key gave a token to
			}
		}
	}
	return genuine
}

// pickRefreshToken prefers a token that is still good, so that a stale cookie beside it raises no alarm.
func (s Sessions) pickRefreshToken(
	ctx context.Context, r RefreshRequest, request func(token.Bearer) journal.Request,
) (token.Bearer, error) {
	genuine := s.genuineRefreshTokens(r.Tokens)
	if len(genuine) == 0 {
		return token.Bearer{}, fault.RefreshInvalid
	}
	if len(genuine) > 1 {
		slices.SortStableFunc(genuine, func(a, b token.Bearer) int {
			return cmp.Compare(id.Generation(b.Session), id.Generation(a.Session))
		})
		for _, bearer := range genuine {
			if u, now, err := s.Journal.Read(ctx, request(bearer)); err != nil || u.AcceptsRefresh(s.presented(bearer, r), s.Policy, now) {
				return bearer, err
			}
		}
	}
	return genuine[0], nil
}
