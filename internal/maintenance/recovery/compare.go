package recovery

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/IBM/sarama"

	"pin.internal/identity/internal/eventstore"
)

var errOtherTopic = errors.New("the database's offset is of another topic")

// Compare returns what the database lacks, and changes nothing in it.
func (r Record) Compare(ctx context.Context) (Loss, error) {
	if r.Kafka.IsOff() {
		return Loss{Unrecorded: true, Gap: true}, nil
	}
	t, err := openTopic(ctx, r.Kafka)
	if err != nil {
		return Loss{}, err
	}
	defer t.close()
	state, err := ReadState(ctx, r.DB)
	if err != nil {
		return Loss{}, err
	}
	end, err := t.offset(ctx, sarama.OffsetNewest)
	if err != nil {
		return Loss{}, err
	}
	return r.compare(ctx, t, state, end, state.GapSeenAt != nil)
}

// compare reads on from the last message that was checked, or the whole topic if that message is gone or a gap is known.
func (r Record) compare(ctx context.Context, t topic, state State, end int64, hasGap bool) (Loss, error) {
	oldest, err := t.offset(ctx, sarama.OffsetOldest)
	if err != nil {
		return Loss{}, err
	}
	checked := *cmp.Or(state.checkedUntil, new(int64(-1)))
	if !hasGap && oldest < checked && checked <= end {
		if loss, err := r.read(ctx, t, state, checked-1, end, true); !errors.Is(err, errOtherTopic) {
			return loss, err
		}
	}
	loss, err := r.read(ctx, t, state, oldest, end, false)
	loss.Gap = hasGap || checked != 0 || oldest > 0
	return loss, err
}

// read may resume at the last message that was checked. It then fails with errOtherTopic if another stands there.
func (r Record) read(ctx context.Context, t topic, state State, from, end int64, resumes bool) (loss Loss, _ error) {
	var lost []change
	loss.epoch, loss.end = state.epoch, end
	err := t.read(ctx, from, end, func(sealed []byte) error {
		sum, isChecked := sha256.Sum256(sealed), resumes && loss.mark == nil
		if isChecked && state.checkedMark != nil && !bytes.Equal(state.checkedMark, sum[:]) {
			return errOtherTopic
		}
		var m message
		plain, foreign := r.Keys.Recovery().Open(sealed, r.label())
		if loss.mark = sum[:]; foreign != nil && isChecked && state.checkedMark == nil {
			return errOtherTopic // nothing says that it is not
		} else if foreign != nil {
			return nil //nolint:nilerr // it is forged, or another deployment's
		}
		if err := json.Unmarshal(plain, &m); err != nil {
			return err
		}
		if loss.From = cmp.Or(loss.From, m.Through); m.Through.After(loss.Through) {
			loss.Through = m.Through
		}
		if isChecked && state.checkedMark == nil {
			return r.checkUnmarked(ctx, state, m)
		} else if isChecked || m.Epoch < state.epoch {
			return nil
		}
		missing, err := r.missing(ctx, m)
		loss.epoch, lost = max(loss.epoch, m.Epoch), append(lost, missing...)
		loss.UnknownAppSessions = loss.UnknownAppSessions || !m.KnowsApps
		return err
	})
	if err == nil && lost != nil {
		var unlogged []time.Time
		unlogged, err = r.Unlogged(ctx)
		lost = slices.DeleteFunc(lost, func(c change) bool { return slices.ContainsFunc(unlogged, c.At.Equal) })
	}
	loss.sum(lost)
	return loss, err
}

// checkUnmarked fails with errOtherTopic if a database of format 3, which has no mark, cannot have checked a message.
func (r Record) checkUnmarked(ctx context.Context, state State, m message) error {
	const clocksAndLease = 15 * time.Second
	missing, err := r.missing(ctx, m)
	isLater := state.unmarkedUntil == nil || m.Through.After(state.unmarkedUntil.Add(clocksAndLease))
	if err == nil && (isLater || missing != nil && m.Epoch >= state.epoch) {
		return errOtherTopic
	}
	return err
}

func (r Record) missing(ctx context.Context, m message) (lost []change, _ error) {
	if len(m.Changes) == 0 {
		return nil, nil
	}
	places := make([]eventstore.Place, len(m.Changes))
	for i, c := range m.Changes {
		places[i] = c.place()
	}
	// It is read after the message. The recorder on another replica may have sent that a moment ago.
	var sentUntil eventstore.Position
	if err := r.DB.QueryRow(ctx, `select sent_until from recovery`).Scan(&sentUntil); err != nil {
		return nil, err
	}
	found, err := r.Store.Fetch(ctx, places)
	for _, c := range m.Changes {
		if c.epoch = m.Epoch; found[c.place()].ID != c.Event || r.LogIsApart && c.needsTables() && c.Commit > sentUntil.Commit {
			lost = append(lost, c)
		}
	}
	return lost, err
}
