package approvals

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/bidi"

	"pin.internal/identity/internal/events"
)

// The longest that each text may be, in characters.
const (
	maxName, maxAccount = 140, 70
	maxText             = 500
	maxBindingMessage   = 64
)

var (
	amountShape   = regexp.MustCompile(`^(0|[1-9]\d{0,17})(\.\d{1,18})?$`)
	currencyShape = regexp.MustCompile(`^[A-Z]{3}$`)
	// A page would fold spaces that follow each other, and a pile of accents can cover the line above.
	oddSpacing, piledMarks = regexp.MustCompile(`^\pZ|\pZ\pZ|\pZ$`), regexp.MustCompile(`^\pM|\pM{4}`)
)

// ReadDetails reads authorization_details (RFC 9396). Its errors are for the client's developer, and fit into an error_description.
func ReadDetails(text []byte) (events.Act, error) {
	var (
		acts   []events.Act
		fields []map[string]jsontext.Value
	)
	err := json.Unmarshal(text, &acts, json.RejectUnknownMembers(true))
	switch misfit, isMisfit := errors.AsType[*json.SemanticError](err); {
	case errors.Is(err, json.ErrUnknownName):
		return events.Act{}, fmt.Errorf("the field %.64s is unknown", url.PathEscape(misfit.JSONPointer.LastToken()))
	case isMisfit && strings.Count(string(misfit.JSONPointer), "/") > 1:
		return events.Act{}, errors.New("payee must be an object, and each other value a string, even the amount")
	case err != nil || len(acts) != 1 || json.Unmarshal(text, &fields) != nil:
		return events.Act{}, errors.New("it must be a JSON array of exactly one object, in which no field is repeated")
	}
	return acts[0], check(acts[0], slices.Sorted(maps.Keys(fields[0])))
}

func check(act events.Act, fields []string) error {
	switch {
	case act.Type == events.Action && slices.Equal(fields, []string{"text", "type"}):
		return checkText("text", act.Text, maxText)
	case act.Type == events.Action:
		return errors.New("an action has a text, and nothing else")
	case act.Type != events.Payment:
		return errors.New("the type must be payment or action")
	case !slices.Equal(fields, []string{"amount", "currency", "payee", "type"}):
		return errors.New("a payment has an amount, a currency and a payee, and nothing else")
	case !amountShape.MatchString(act.Amount) || strings.Trim(act.Amount, "0.") == "":
		return errors.New("amount must be a decimal above zero, such as 1250.50, with at most 18 digits on each side of the point")
	case !currencyShape.MatchString(act.Currency):
		return errors.New("currency must be three capital letters, such as EUR")
	case strings.ContainsFunc(act.Payee.Account, isRightToLeft):
		return errors.New("payee.account has a right-to-left character, which could reorder its digits")
	}
	return cmp.Or(checkText("payee.name", act.Payee.Name, maxName), checkText("payee.account", act.Payee.Account, maxAccount))
}

// CheckBindingMessage holds CIBA's binding_message to the same rules, since it is shown and signed too.
func CheckBindingMessage(text string) error {
	if text == "" {
		return nil
	}
	return checkText("binding_message", text, maxBindingMessage)
}

// checkText refuses what could pass for something else on a page.
func checkText(field, text string, limit int) error {
	if text == "" || utf8.RuneCountInString(text) > limit {
		return fmt.Errorf("%s must have 1 to %d characters", field, limit)
	}
	for _, r := range text {
		if !isVisible(r) {
			return fmt.Errorf("%s has the character %U, which is invisible or reorders text", field, r)
		}
	}
	switch {
	case oddSpacing.MatchString(text):
		return fmt.Errorf("%s has a space at one end, or two in a row", field)
	case piledMarks.MatchString(text):
		return fmt.Errorf("%s has a combining mark at its start, or more than three in a row", field)
	case strings.ContainsFunc(text, isRightToLeft) && strings.ContainsFunc(text, unicode.IsDigit) && !readsRightToLeft(text):
		return fmt.Errorf("%s has digits that its right-to-left characters could reorder", field)
	}
	return nil
}

// isVisible lets in the two no-break spaces, with which programs write amounts.
func isVisible(r rune) bool {
	const blankOrReplaced = "\u2800\ufffc\ufffd\U00013441\U00013442\U00016fe4\U0001d159"
	return r == '\u00a0' || r == '\u202f' || unicode.IsPrint(r) && !strings.ContainsRune(blankOrReplaced, r) &&
		!unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

func isRightToLeft(r rune) bool {
	properties, _ := bidi.LookupRune(r)
	return slices.Contains([]bidi.Class{bidi.R, bidi.AL, bidi.AN}, properties.Class())
}

// readsRightToLeft holds if a text begins with a word in such a script, so that its reader expects that order.
func readsRightToLeft(text string) bool {
	start := []rune(text + " ")[:2]
	return !slices.ContainsFunc(start, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M) }) && isRightToLeft(start[0])
}
