// Package secret holds PINs, passwords, codes and tokens so that they are not
// printed by accident, and rates and hashes the first two.
package secret

import "log/slog"

const redacted = "[redacted]"

// Text is a secret. It prints, logs and marshals as [redacted].
type Text string

// Reveal returns the secret itself.
func (t Text) Reveal() string { return string(t) }

func (Text) String() string { return redacted }

// GoString covers %#v.
func (Text) GoString() string { return redacted }

// LogValue covers slog.
func (Text) LogValue() slog.Value { return slog.StringValue(redacted) }

// MarshalText covers JSON.
func (Text) MarshalText() ([]byte, error) { return []byte(redacted), nil }
