package importfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/typed"
	"pin.internal/identity/internal/transfer/portable"
)

// usualPhoneAttributes are as bareName spells them, the likeliest first.
var usualPhoneAttributes = strings.Fields("phonenumber phone mobilenumber mobilephonenumber mobilephone mobile telephonenumber msisdn")

var (
	errUnconfirmedPhone = errors.New("phone: never confirmed, and here whoever holds the number can sign in")
	errUnmarkedPhone    = errors.New("phone: nothing says whether it was confirmed")
)

type keycloakUser struct {
	ID, Username, FirstName, LastName, Email string
	Enabled, TOTP                            bool
	CreatedTimestamp                         int64
	ServiceAccountClientID, FederationLink   string
	Attributes                               map[string][]string
	RequiredActions                          []string
	Credentials                              []keycloakCredential
	FederatedIdentities                      []struct{}
}

func (k *keycloakReader) rowOf(data []byte) Row {
	var from keycloakUser
	err := unmarshal(data, &from)
	row := Row{Name: fmt.Sprintf("%.255s", cmp.Or(from.Username, from.ID)), LeftOut: err}
	if err != nil {
		return row
	}
	if from.ServiceAccountClientID != "" {
		row.PassedOver = "a service account"
		return row
	}
	row.User = portable.User{FirstName: from.FirstName, LastName: from.LastName, Email: from.Email}
	if !from.Enabled {
		row.User.Status = events.Blocked
	}
	if from.CreatedTimestamp != 0 {
		row.User.CreatedAt = time.UnixMilli(from.CreatedTimestamp)
	}
	var phoneErr error
	if row.User.Phone, phoneErr = k.phoneOf(from); errors.Is(phoneErr, errUnmarkedPhone) {
		row.Weakenings, phoneErr = []Weakening{UnprovenNumber}, nil
	}
	row.LeftOut = cmp.Or(row.setID(from.ID), phoneErr, from.carryCredentials(&row))
	return row
}

func (k *keycloakReader) phoneOf(from keycloakUser) (phone.Number, error) {
	names := usualPhoneAttributes
	if k.PhoneAttribute != "" {
		names = []string{bareName(k.PhoneAttribute)}
	}
	for _, name := range names {
		if numbers := from.attribute(name); len(numbers) > 0 {
			if slices.ContainsFunc(numbers[1:], func(other string) bool { return k.parsed(other) != k.parsed(numbers[0]) }) {
				return "", errors.New("phone: the attribute holds several numbers")
			}
			return phone.Number(numbers[0]), from.checkConfirmed(name)
		}
	}
	// Digits without a country code may be a customer's number, and at the same time some stranger's phone.
	switch number := k.parsed(from.Username); {
	case number == "":
		return "", errors.New("phone: none in the username or the attributes: if one has it, name that with --phone-attribute")
	case names[0] != "username" && strings.TrimPrefix(typed.Digits(from.Username), "+") != strings.TrimPrefix(number.E164(), "+"):
		return "", errors.New("phone: the username has no country code: if it is a phone number, pass --phone-attribute username")
	default:
		return number, from.checkConfirmed("username")
	}
}

// parsed returns "" for what is not a number.
func (k *keycloakReader) parsed(text string) phone.Number {
	number, _ := phone.Parse(text, k.Country)
	return number
}

// checkConfirmed goes by the attribute that plug-ins set. Keycloak itself does not confirm numbers.
func (u keycloakUser) checkConfirmed(phoneAttribute string) error {
	verdicts := u.attribute(phoneAttribute + "verified")
	if len(verdicts) == 0 {
		verdicts = slices.Concat(u.attribute("phonenumberverified"), u.attribute("phoneverified"))
	}
	if len(verdicts) == 0 {
		return errUnmarkedPhone
	}
	if slices.ContainsFunc(verdicts, func(verdict string) bool { return !isTrue(verdict) }) {
		return errUnconfirmedPhone
	}
	return nil
}

// attribute returns the values that are not blank, under any spelling of a bare name.
func (u keycloakUser) attribute(name string) (values []string) {
	for _, spelling := range slices.Sorted(maps.Keys(u.Attributes)) {
		if bareName(spelling) == name {
			values = append(values, u.Attributes[spelling]...)
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return strings.TrimSpace(value) == "" })
}
