package journal

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
)

// ErrDamaged means that an account's stream or key is damaged, so that its sessions can only be ended.
var ErrDamaged = errors.New("the account is damaged")

const keyLost = "the vault has no key for a user who was not erased: restore its row from a backup"

func (l loaded) lacksKey() bool { return l.key == nil && l.user.Exists() && !l.user.Profile().Erased }

func (l loaded) currentDamage() *events.Damage {
	switch {
	case l.user == nil:
	case l.user.Profile().Damaged:
		return l.finding
	case l.lacksKey():
		return &events.Damage{Place: eventstore.Place{Stream: l.tip.Stream}, Problem: keyLost}
	}
	return nil
}

func (l loaded) damageError() error {
	if finding := l.currentDamage(); finding != nil {
		return fmt.Errorf("%w: %s: %s", ErrDamaged, finding.Stream, finding.Problem)
	}
	return nil
}

// reportDamage waits for the end of a load, since a later reset or erasure may have dealt with what was found.
func (j *Journal) reportDamage(ctx context.Context, before, after loaded, loadErr error) {
	if found, known := after.currentDamage(), before.currentDamage(); loadErr == nil && found != nil && (known == nil || *known != *found) {
		j.Damage.Report(ctx, *found)
	}
}

var sessionField = regexp.MustCompile(`"sessionId": ?"([0-9a-f-]{36})"`)

// familiesNamedIn salvages from a record that cannot be trusted. What it finds is only ever revoked.
func familiesNamedIn(record eventstore.Record) []id.Family {
	var session id.Session
	if match := sessionField.FindSubmatch(record.Data); match == nil || session.UnmarshalText(match[1]) != nil {
		return nil
	}
	return []id.Family{id.FamilyOf(session)}
}
