package server

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/cli/settings"
	apihttp "pin.internal/identity/internal/http"
)

type passkeySettings struct {
	PasskeyRPID        string `name:"passkey-rp-id" env:"IDENTITY_PASSKEY_RP_ID" placeholder:"DOMAIN" help:"The domain that passkeys belong to. Changing it orphans them all. Without it they are off, except under dev."`
	PasskeyOrigins     string `env:"IDENTITY_PASSKEY_ORIGINS" placeholder:"ORIGIN,..." help:"The pages, and apps such as android:apk-key-hash:HASH, that may use them."`
	PasskeyAppleApps   string `env:"IDENTITY_PASSKEY_APPLE_APPS" placeholder:"TEAM.BUNDLE,..." help:"The iOS apps that apple-app-site-association names."`
	PasskeyAndroidApps string `env:"IDENTITY_PASSKEY_ANDROID_APPS" placeholder:"PACKAGE,..." help:"The Android apps that assetlinks.json names, with the hashes among the origins."`
}

func (s passkeySettings) check(c *settings.Check, name string) *passkey.Site {
	if s == (passkeySettings{}) {
		return nil
	}
	origins := settings.ParseList(c, "PASSKEY_ORIGINS", s.PasskeyOrigins, func(text string) (string, error) {
		if strings.HasPrefix(text, "android:") {
			return passkey.ParseAndroidOrigin(text)
		}
		origin, err := apihttp.ParseOrigin(text)
		return string(origin), err
	})
	if !c.Given("PASSKEY_RP_ID", s.PasskeyRPID, "want a domain such as example.com") ||
		!c.Given("PASSKEY_ORIGINS", strings.Join(origins, ""), "want an origin such as https://app.example.com") {
		return nil
	}
	site, err := passkey.NewSite(strings.ToLower(s.PasskeyRPID), name, origins)
	if c.That("PASSKEY_RP_ID", err); err != nil {
		return nil
	}
	site.Apple = settings.ParseList(c, "PASSKEY_APPLE_APPS", s.PasskeyAppleApps,
		shaped(`^[A-Z0-9]{10}\.[\w.-]+$`, "ABCDE12345.com.example.app"))
	site.Android = settings.ParseList(c, "PASSKEY_ANDROID_APPS", s.PasskeyAndroidApps, shaped(`^\w+(\.\w+)+$`, "com.example.app"))
	if site.Android != nil && site.AndroidFingerprints() == nil {
		c.That("PASSKEY_ORIGINS", errors.New("an Android app needs android:apk-key-hash:HASH among them"))
	}
	return site
}

func shaped(pattern, example string) func(string) (string, error) {
	return func(text string) (string, error) {
		if !regexp.MustCompile(pattern).MatchString(text) {
			return "", fmt.Errorf("got %q, want one such as %s", text, example)
		}
		return text, nil
	}
}
