// Package settings reads settings from text and from files, and names all that is wrong with them at once.
package settings

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// DefaultCountry is that of a number without a country code, unless a setting names another.
const DefaultCountry = "RU"

// IsWord ignores letter case and the space around a setting.
func IsWord(setting, word string) bool { return strings.EqualFold(strings.TrimSpace(setting), word) }

// Check collects what is wrong with the settings, so that one run names all of
// it. That is why settings reach it as text: the flag parser stops at the first.
type Check struct{ faults []string }

// That records an error, if there is one, against IDENTITY_<name>.
func (c *Check) That(name string, err error) {
	if err != nil {
		flag := strings.ToLower(strings.ReplaceAll(name, "_", "-"))
		c.faults = append(c.faults, fmt.Sprintf("  IDENTITY_%s (--%s): %s", name, flag, strings.ReplaceAll(err.Error(), "\n", "\n    ")))
	}
}

// Add records an error that names its own setting.
func (c *Check) Add(err error) { c.faults = append(c.faults, "  "+err.Error()) }

// Given reports whether a required setting is there.
func (c *Check) Given(name, value, hint string) bool {
	if value == "" {
		c.That(name, errors.New("missing; "+hint))
	}
	return value != ""
}

// Duration reads one within bounds.
func (c *Check) Duration(name, value string, least, most time.Duration) time.Duration {
	d, err := ParseDuration(value)
	if err != nil || d < least || d > most {
		c.That(name, fmt.Errorf("got %q, want a duration in s, m, h or d, from %s to %s", value, least, most))
	}
	return d
}

// ParseDuration also reads a whole number of days, such as 90d.
func ParseDuration(text string) (time.Duration, error) {
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		days, err := strconv.ParseUint(number, 10, 16)
		return time.Duration(days) * 24 * time.Hour, err
	}
	return time.ParseDuration(text)
}

// Count reads a whole number above 0.
func (c *Check) Count(name, value string) int {
	n, err := strconv.Atoi(value)
	if err != nil || n < 1 {
		c.That(name, fmt.Errorf("got %q, want a whole number above 0", value))
	}
	return n
}

// OneOf returns the value in lower case.
func (c *Check) OneOf(name, value string, allowed ...string) string {
	value = strings.ToLower(value)
	if !slices.Contains(allowed, value) {
		c.That(name, fmt.Errorf("got %q, want one of: %s", value, strings.Join(allowed, ", ")))
	}
	return value
}

// Err returns every fault as one error, or nil.
func (c *Check) Err() error {
	if len(c.faults) == 0 {
		return nil
	}
	return errors.New("these settings are missing or wrong:\n" + strings.Join(c.faults, "\n"))
}

// Parse records the failure of parse against a setting.
func Parse[T any](c *Check, name, value string, parse func(string) (T, error)) T {
	result, err := parse(value)
	c.That(name, err)
	return result
}

// ParseList is Parse for each item of a list.
func ParseList[T any](c *Check, name, list string, parse func(string) (T, error)) (results []T) {
	for _, value := range Split(list) {
		results = append(results, Parse(c, name, value, parse))
	}
	return results
}

// Split cuts a list at commas and spaces.
func Split(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}

// HTTPURL fails unless the value is one.
func HTTPURL(value string) error {
	if u, err := url.Parse(value); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("want an http:// or https:// URL")
	}
	return nil
}

// Address fails unless the value is host:port.
func Address(value string) error {
	_, port, err := net.SplitHostPort(value)
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
		return fmt.Errorf("got %q, want host:port", value)
	}
	return nil
}
