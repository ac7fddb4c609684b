package database

import "github.com/jackc/pgx/v5"

type row func(into ...any) error

func (r row) Scan(into ...any) error { return r(into...) }

// rows gives its connection back when it is closed or read to the end.
type rows struct {
	pgx.Rows
	release func(error) error // nil once that is done
	err     error
}

func (r *rows) Next() bool {
	if r.release != nil && r.Rows.Next() {
		return true
	}
	r.Close()
	return false
}

func (r *rows) Close() {
	if r.release != nil {
		r.Rows.Close()
		r.err, r.release = r.release(r.Rows.Err()), nil
	}
}

func (r *rows) Err() error {
	if r.release != nil {
		return r.Rows.Err()
	}
	return r.err
}
