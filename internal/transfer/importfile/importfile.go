// Package importfile reads the users that Keycloak, Supabase Auth or this service exported. It holds one row in memory at a time,
// so it cannot see that two rows share a number or an id. A user who would be less protected here than there is left out.
package importfile

import (
	"errors"
	"fmt"
	"iter"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/transfer/portable"
)

// Options settle what a file leaves open.
type Options struct {
	From events.Source
	// Country is that of numbers without a country code.
	Country phone.Country
	// Now tells the bans that hold from those that have ended.
	Now time.Time
	// PhoneAttribute names Keycloak's attribute in place of the usual ones, or is "username".
	PhoneAttribute string
	Encoding       string
}

// Row is one user of a file. Unless it is left out or passed over, User is checked and ready to import. No other field holds a secret.
type Row struct {
	File string
	Line int
	// Name is the source's username or id, if the row has one.
	Name string
	User portable.User
	// Notes say what User has lost on the way.
	Notes []string
	// Weakenings say how User may be less protected here than at the source.
	Weakenings []Weakening
	// LeftOut says why a person cannot be imported, and PassedOver why the row is nobody to import.
	LeftOut    error
	PassedOver string
	// Progress is the share of all bytes that has been read, up to 1.
	Progress float64
}

// Weakening is a risk that only the operator may take.
type Weakening string

// The weakenings. Each follows a count of users.
const (
	UnknownFactors Weakening = "may have a second factor that the file does not show: export with has_mfa, as docs/migrating.md says, " +
		"or give --without-second-factors"
	UnprovenNumber Weakening = "have a number that no SMS is known to have confirmed, and here whoever holds it can sign in: " +
		"mend them at the source, or give --trust-numbers"
)

var (
	errNoUsers = errors.New("holds no users")
	errStopped = errors.New("the caller wants no more rows")
)

// reader hands each row of one file to emit, unchecked.
type reader func(t *text, emit func(Row) error) error

// Read yields the rows of a file, or of a folder of Keycloak's. An error is about the whole input, and is the last thing yielded.
// Each loop over the result reads the input anew.
func Read(path string, options Options) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		if err := read(path, options, yield); err != nil && !errors.Is(err, errStopped) {
			yield(Row{}, err)
		}
	}
}

func read(path string, options Options, yield func(Row, error) bool) error {
	readFile, known := map[events.Source]reader{
		events.Keycloak: (&keycloakReader{Options: options}).read,
		events.Supabase: supabaseReader{options.Now}.read,
		events.JSONL:    readJSONL,
	}[options.From]
	if !known {
		return fmt.Errorf("--from %q is not keycloak, supabase or jsonl", options.From)
	}
	in, err := findInput(path, options.From)
	if err != nil {
		return err
	}
	empty := true
	for _, name := range in.files {
		err := in.readFile(name, options, readFile, func(row Row) error {
			empty, row.File, row.Progress = false, name, in.progress()
			if !yield(row.checked(options.Country), nil) {
				return errStopped
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	switch {
	case empty && options.From == events.Keycloak:
		return fmt.Errorf("%s %w: name the folder that kc.sh export --dir wrote, since the admin console exports none", path, errNoUsers)
	case empty:
		return fmt.Errorf("%s %w", path, errNoUsers)
	}
	return nil
}

func (r Row) checked(home phone.Country) Row {
	if r.LeftOut == nil && r.PassedOver == "" {
		var notes []string
		if notes, r.LeftOut = r.User.Check(home); r.LeftOut == nil {
			r.Notes = append(r.Notes, notes...)
			return r
		}
	}
	r.User, r.Notes, r.Weakenings = portable.User{}, nil, nil
	return r
}
