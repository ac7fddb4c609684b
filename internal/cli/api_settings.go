package cli

import (
	"context"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/http/apiclient"
)

// apiSettings are those of the commands that work through the API.
type apiSettings struct {
	URL          string `env:"IDENTITY_URL" placeholder:"URL" help:"The base URL of the service, for ledger, console, sessions and users."`
	ClientID     string `env:"IDENTITY_CLIENT_ID" placeholder:"NAME" help:"The client to call it as."`
	ClientSecret string `env:"IDENTITY_CLIENT_SECRET" secret:"" placeholder:"SECRET" help:"That client's secret."`
	AdminUserID  string `env:"IDENTITY_ADMIN_USER_ID" placeholder:"GUID" help:"Your own id, for the audit."`
}

func (s apiSettings) connect(ctx context.Context) (*apiclient.Client, error) {
	c := &check{}
	c.given("ADMIN_USER_ID", s.AdminUserID, "want your own id, for the audit")
	return s.connectChecking(ctx, c)
}

// connectAsMachine is for a command that acts for no named person.
func (s apiSettings) connectAsMachine(ctx context.Context) (*apiclient.Client, error) {
	return s.connectChecking(ctx, &check{})
}

func (s apiSettings) connectChecking(ctx context.Context, c *check) (*apiclient.Client, error) {
	config := apiclient.Config{URL: s.URL, ClientID: s.ClientID, ClientSecret: secret.Text(s.ClientSecret)}
	if c.given("URL", s.URL, "want the service's base URL") {
		c.that("URL", checkHTTPURL(s.URL))
	}
	c.given("CLIENT_ID", s.ClientID, "see `identity clients add`")
	c.given("CLIENT_SECRET", s.ClientSecret, "see `identity clients add`")
	if s.AdminUserID != "" {
		c.that("ADMIN_USER_ID", config.Admin.UnmarshalText([]byte(s.AdminUserID)))
	}
	if err := c.err(); err != nil {
		return nil, err
	}
	return apiclient.Connect(ctx, config)
}
