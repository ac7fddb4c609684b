package importfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/transfer/portable"
	"pin.internal/identity/internal/transfer/usersfile"
)

func (s supabaseReader) rowOf(r record) Row {
	row := Row{User: portable.User{
		Email: r.cell("email"), PasswordHash: secret.Hash(r.cell("encrypted_password")),
		TOTP: events.Authenticator{Secret: r.cell("totp_secret")},
	}}
	var deleted time.Time
	err := cmp.Or(row.setID(r.cell("id")), r.readTime("deleted_at", &deleted))
	row.Name = nameOf(row.User.ID)
	switch {
	case err != nil:
		row.LeftOut = err
	case !deleted.IsZero():
		row.PassedOver = "deleted"
	case isTrue(r.cell("is_anonymous")) && r.cell("phone") == "":
		row.PassedOver = "an anonymous visitor"
	default:
		row.carryName(r.cell("raw_user_meta_data"))
		if !slices.Contains(r.names, bareName("has_mfa")) {
			row.Weakenings = append(row.Weakenings, UnknownFactors)
		}
		if r.cell("confirmation_sent_at") == "" && r.cell("phone_change_sent_at") == "" { // autoconfirm sends nothing
			row.Weakenings = append(row.Weakenings, UnprovenNumber)
		}
		row.LeftOut = cmp.Or(r.carryPhone(&row.User), r.checkFactors(), r.readTime("created_at", &row.User.CreatedAt),
			r.readTime("last_sign_in_at", &row.User.LastSignInAt), s.carryBan(r, &row))
	}
	return row
}

func (r record) readTime(column string, into *time.Time) (err error) {
	if *into, err = parseTime(r.cell(column)); err != nil {
		return fmt.Errorf("%s: %w", column, err)
	}
	return nil
}

// carryPhone puts back the plus that Supabase drops, so that no number is taken for a national one.
func (r record) carryPhone(to *portable.User) error {
	number, err := usersfile.PhoneIn(r.cell("phone"))
	switch {
	case r.cell("phone") == "":
		return errors.New("phone: missing")
	case err != nil || number == "":
		return fmt.Errorf("phone: %w", cmp.Or(err, phone.ErrInvalid))
	}
	to.Phone = phone.Number("+" + strings.TrimPrefix(number.E164(), "+"))
	if err := r.readTime("phone_confirmed_at", &to.PhoneConfirmedAt); err != nil || !to.PhoneConfirmedAt.IsZero() {
		return err
	}
	return errUnconfirmedPhone
}

// checkFactors knows of a second factor only if the export's query has added has_mfa or totp_secret from auth.mfa_factors.
func (r record) checkFactors() error {
	switch {
	case strings.HasPrefix(r.cell("encrypted_password"), "{") || strings.HasPrefix(r.cell("totp_secret"), "{"):
		return errors.New("the password's hash or the app's secret is encrypted under a key of Supabase's")
	case !isFalse(r.cell("is_sso_user")):
		return errors.New("is_sso_user: they sign in through their organisation, which an SMS would bypass")
	case !isFalse(r.cell("has_mfa")) && r.cell("totp_secret") == "":
		return errors.New("has_mfa: only an authenticator app can be carried over, and totp_secret holds none")
	}
	return nil
}

func (s supabaseReader) carryBan(r record, row *Row) error {
	if strings.EqualFold(r.cell("banned_until"), "infinity") {
		row.User.Status = events.Blocked
		return nil
	}
	var until time.Time
	err := r.readTime("banned_until", &until)
	if until.After(s.now) {
		row.User.Status = events.Blocked
		row.Notes = append(row.Notes, "banned_until: the block does not end by itself")
	}
	return err
}

// carryName reads the keys that apps and social providers usually set. A whole name is not split, since its order is not known.
func (r *Row) carryName(metadata string) {
	var names struct{ FirstName, GivenName, FullName, Name, DisplayName, LastName, FamilyName anyText }
	if metadata != "" && unmarshal([]byte(metadata), &names, jsontext.AllowDuplicateNames(true)) != nil {
		r.Notes = append(r.Notes, "raw_user_meta_data: not a JSON object, so no name was read")
		return
	}
	r.User.FirstName = string(cmp.Or(names.FirstName, names.GivenName, names.FullName, names.Name, names.DisplayName))
	r.User.LastName = string(cmp.Or(names.LastName, names.FamilyName))
}

// anyText is blank for a value that is not a string, since each app fills the metadata as it likes.
type anyText string

func (t *anyText) UnmarshalJSON(value []byte) error {
	_ = unmarshal(value, (*string)(t))
	return nil
}
