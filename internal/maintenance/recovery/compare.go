package recovery

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"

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
	if !state.sawGap && state.checkedMark != nil {
		return r.compare(ctx, t, state, end)
	}
	// A database of format 3 has no mark. The record reaches back to its time if it begins with a change that the database has.
	loss, beginsEarlier, err := r.readAll(ctx, t, state, end)
	loss.Gap = state.sawGap || state.checkedUntil == nil || !beginsEarlier
	return loss, err
}

// compare reads on from the last message that was checked, or the whole topic if that message is gone.
func (r Record) compare(ctx context.Context, t topic, state State, end int64) (Loss, error) {
	oldest, err := t.offset(ctx, sarama.OffsetOldest)
	if err != nil {
		return Loss{}, err
	}
	checked := *cmp.Or(state.checkedUntil, new(int64(-1)))
	if oldest < checked && checked <= end {
		if loss, _, err := r.read(ctx, t, state, checked-1, end, true); !errors.Is(err, errOtherTopic) {
			return loss, err
		}
	}
	loss, _, err := r.readAll(ctx, t, state, end)
	loss.Gap = checked != 0 || oldest > 0
	return loss, err
}

func (r Record) readAll(ctx context.Context, t topic, state State, end int64) (_ Loss, beginsEarlier bool, _ error) {
	oldest, err := t.offset(ctx, sarama.OffsetOldest)
	if err != nil {
		return Loss{}, false, err
	}
	return r.read(ctx, t, state, oldest, end, false)
}

// read may resume at the last message that was checked. It then fails with errOtherTopic if another stands there.
func (r Record) read(ctx context.Context, t topic, state State, from, end int64, resumes bool) (loss Loss, beginsEarlier bool, _ error) {
	var lost []Change
	loss.epoch, loss.end = state.epoch, end
	err := t.read(ctx, from, end, func(sealed []byte) error {
		sum, isChecked := sha256.Sum256(sealed), resumes && loss.mark == nil
		if isChecked && state.checkedMark != nil && !bytes.Equal(state.checkedMark, sum[:]) {
			return errOtherTopic
		}
		var m message
		plain, foreign := r.Keys.Recovery().Open(sealed, r.label())
		if loss.mark = sum[:]; foreign != nil {
			return nil //nolint:nilerr // it is forged, or another deployment's
		}
		if err := json.Unmarshal(plain, &m); err != nil {
			return err
		}
		if loss.From = cmp.Or(loss.From, m.Through); m.Through.After(loss.Through) {
			loss.Through = m.Through
		}
		if isChecked || m.Epoch < state.epoch {
			beginsEarlier = true
			return nil
		}
		missing, err := r.missing(ctx, m)
		beginsEarlier = beginsEarlier || lost == nil && len(missing) < len(m.Changes)
		loss.epoch, lost = max(loss.epoch, m.Epoch), append(lost, missing...)
		return err
	})
	loss.sum(lost)
	return loss, beginsEarlier, err
}

func (r Record) missing(ctx context.Context, m message) (lost []Change, _ error) {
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
