package ledger

import (
	"bytes"
	"context"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/ledger/casefile"
)

// CheckTips reports the tips, from an earlier export, that the log no longer passes through.
func (l *Ledger) CheckTips(ctx context.Context, tips []events.Tip) (casefile.Report, error) {
	report := casefile.Report{Intact: true, Streams: len(tips), Flaws: []casefile.Flaw{}}
	for _, tip := range tips {
		record, found, err := l.record(ctx, tip.Stream, tip.Length-1)
		if err != nil {
			return report, err
		}
		if !found {
			report.Add(casefile.Flaw{
				Stream: tip.Stream, Revision: new(tip.Length - 1),
				Problem: "the export has this event, but the stream was cut short or deleted",
			})
		} else if !bytes.Equal(events.TipAt(record).Hash, tip.Hash) {
			report.AddEvent(record, "the export has another event here: the stream was cut short and has grown again")
		}
	}
	return report, nil
}

func (l *Ledger) record(ctx context.Context, stream string, revision uint64) (_ eventstore.Record, found bool, _ error) {
	for record, err := range l.Store.Read(ctx, stream, revision) {
		return record, err == nil && record.Revision == revision, err
	}
	return eventstore.Record{}, false, nil
}
