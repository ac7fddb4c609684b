package eventstore

import "iter"

// PageSize is how many records a store fetches at a time.
const PageSize = 1000

// ReadPages is Store.Read for a store that can fetch up to PageSize records
// from a revision on. No connection is held while the caller works.
func ReadPages(from uint64, fetch func(from uint64) ([]Record, error)) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for next := from; ; {
			page, err := fetch(next)
			if err != nil {
				yield(Record{}, err)
				return
			}
			for _, record := range page {
				if !yield(record, nil) {
					return
				}
				next = record.Revision + 1
			}
			if len(page) < PageSize {
				return
			}
		}
	}
}

// Pages groups what Store.Read yields.
func Pages(records iter.Seq2[Record, error]) iter.Seq2[[]Record, error] {
	return func(yield func([]Record, error) bool) {
		var page []Record
		for record, err := range records {
			if err != nil {
				yield(nil, err)
				return
			}
			if page = append(page, record); len(page) == PageSize {
				if !yield(page, nil) {
					return
				}
				page = nil
			}
		}
		if len(page) > 0 {
			yield(page, nil)
		}
	}
}
