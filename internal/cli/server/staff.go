package server

import (
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/cli/settings"
)

type staffSettings struct {
	StaffIssuer       string `env:"IDENTITY_STAFF_ISSUER" placeholder:"URL" help:"The OpenID provider with which staff sign in to the console."`
	StaffClientID     string `env:"IDENTITY_STAFF_CLIENT_ID" placeholder:"NAME" help:"The console's client there."`
	StaffClientSecret string `env:"IDENTITY_STAFF_CLIENT_SECRET" secret:"" placeholder:"SECRET" help:"That client's secret."`
	StaffRoles        string `env:"IDENTITY_STAFF_ROLES" placeholder:"GROUP=ROLE,..." help:"Which of its groups are support, investigator, counsel and supervisor."`
	StaffGroupsClaim  string `env:"IDENTITY_STAFF_GROUPS_CLAIM" default:"groups" help:"The claim that lists a person's groups, in its ID tokens or at userinfo. Dots lead into a nested one, as in realm_access.roles."`
	StaffScopes       string `env:"IDENTITY_STAFF_SCOPES" default:"profile email" help:"The scopes to ask it for, beside openid. Some providers need groups here."`

	StaffDailyDownloads string `env:"IDENTITY_STAFF_DAILY_DOWNLOADS" default:"10" help:"How many people's data a member of staff may download in a day without approval."`
	StaffDeniedAccounts string `env:"IDENTITY_STAFF_DENIED_ACCOUNTS" default:"25" help:"How many accounts one person's denials may reach without approval."`
	StaffDailyReads     string `env:"IDENTITY_STAFF_DAILY_READS" default:"200" help:"Reading so many accounts in a day, or a fifth of them in ten minutes, raises a finding for supervisors."`
	StaffDailyBlocks    string `env:"IDENTITY_STAFF_DAILY_BLOCKS" default:"50" help:"The same, for blocking accounts or ending their sessions."`
}

func (s staffSettings) check(c *settings.Check) *staff.Provider {
	if s.StaffIssuer+s.StaffClientID+s.StaffClientSecret+s.StaffRoles == "" {
		return nil
	}
	if c.Given("STAFF_ISSUER", s.StaffIssuer, "want the provider's issuer URL") {
		c.That("STAFF_ISSUER", settings.HTTPURL(s.StaffIssuer))
	}
	c.Given("STAFF_CLIENT_ID", s.StaffClientID, "register the console with the provider")
	c.Given("STAFF_CLIENT_SECRET", s.StaffClientSecret, "register the console as a confidential client")
	roles, err := staff.ParseGroupRoles(s.StaffRoles)
	c.That("STAFF_ROLES", err)
	return &staff.Provider{
		Issuer: s.StaffIssuer, ClientID: s.StaffClientID, ClientSecret: secret.Text(s.StaffClientSecret), GroupsClaim: s.StaffGroupsClaim,
		Scopes: append([]string{"openid"}, settings.Split(s.StaffScopes)...), Roles: roles,
	}
}

func (s staffSettings) limits(c *settings.Check) staff.Limits {
	return staff.Limits{
		Downloads:      c.Count("STAFF_DAILY_DOWNLOADS", s.StaffDailyDownloads),
		DeniedAccounts: c.Count("STAFF_DENIED_ACCOUNTS", s.StaffDeniedAccounts),
		Reads:          c.Count("STAFF_DAILY_READS", s.StaffDailyReads),
		Blocks:         c.Count("STAFF_DAILY_BLOCKS", s.StaffDailyBlocks),
	}
}
