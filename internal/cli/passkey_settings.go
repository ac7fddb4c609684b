package cli

import (
	"fmt"
	"net"
	"strings"

	"pin.internal/identity/internal/auth/passkey"
	apihttp "pin.internal/identity/internal/http"
)

type passkeySettings struct {
	PasskeyRPID    string `name:"passkey-rp-id" env:"IDENTITY_PASSKEY_RP_ID" placeholder:"DOMAIN" help:"The domain that passkeys belong to. Changing it orphans them all. Without it they are off, except under dev."`
	PasskeyOrigins string `env:"IDENTITY_PASSKEY_ORIGINS" placeholder:"ORIGIN,..." help:"The pages, and apps such as android:apk-key-hash:HASH, that may use them."`
}

func (s passkeySettings) check(c *check) *passkey.Site {
	if s.PasskeyRPID == "" && s.PasskeyOrigins == "" {
		return nil
	}
	origins := parsedList(c, "PASSKEY_ORIGINS", s.PasskeyOrigins, func(text string) (string, error) {
		if !strings.Contains(text, "://") && strings.Contains(text, ":apk-key-hash") {
			return text, nil
		}
		origin, err := apihttp.ParseOrigin(text)
		return string(origin), err
	})
	if !c.given("PASSKEY_RP_ID", s.PasskeyRPID, "want a domain such as example.com") ||
		!c.given("PASSKEY_ORIGINS", strings.Join(origins, ""), "want an origin such as https://app.example.com") {
		return nil
	}
	site, err := passkey.NewSite(strings.ToLower(s.PasskeyRPID), origins)
	c.that("PASSKEY_RP_ID", err)
	return site
}

// localPasskeys are dev's. WebAuthn takes no address for a domain, so they work on localhost only.
func localPasskeys(api net.Addr, others []apihttp.Origin) (*passkey.Site, error) {
	origins := []string{fmt.Sprint("http://localhost:", api.(*net.TCPAddr).Port)}
	for _, origin := range others {
		origins = append(origins, string(origin))
	}
	return passkey.NewSite("localhost", origins)
}
