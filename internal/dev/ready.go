package dev

import (
	"fmt"
	"strings"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/dev/devstack"
)

const welcome = `
PIN Identity is ready. Try the sample app at %[6]s

  API      %[1]s
  Account  %[7]s/account
  Console  %[1]s/console
  Ops      http://%[2]s  (/healthz, /readyz, /metrics)
  Kafka    %[3]s
  Data     %[4]s

In another terminal, ask for a code. The SMS is printed here:

  curl %[1]s/api/investors/auth/request-sign-in -d '{"phoneNumber":"+79123456789"}'

Or go from sign-in to revocation and Kafka, in a clone of the project:

  set -a; . %[5]q; set +a
  examples/walkthrough.sh

Ctrl-C stops everything and keeps the data.

`

const behind = `
The database has lost changes, so the service is closed. Leave this running, and in another terminal run:

  set -a; . %q; set +a
  identity restore

In a clone of the project, that command is "go run ./cmd/identity restore". The service opens when it is done.

`

func announce(stack *devstack.Stack, config app.Config, sampleURL string) error {
	if err := writeEnv(stack, config); err != nil {
		return err
	}
	fmt.Printf(welcome, config.Tokens.Issuer, stack.Ops.Addr(), stack.KafkaAddress, stack.Dir, stack.EnvPath(), sampleURL, config.PagesURL)
	return nil
}

func askForRestore(stack *devstack.Stack, config app.Config) error {
	if err := writeEnv(stack, config); err != nil {
		return err
	}
	fmt.Printf(behind, stack.EnvPath())
	return nil
}

func writeEnv(stack *devstack.Stack, config app.Config) error {
	rateLimits := "off"
	if config.Policy.Throttle {
		rateLimits = "on"
	}
	var testNumbers []string
	for number, code := range config.TestNumbers {
		testNumbers = append(testNumbers, number.E164()+":"+code.Reveal())
	}
	return stack.WriteEnv(
		"IDENTITY_URL="+config.Tokens.Issuer,
		"IDENTITY_OPS_URL=http://"+stack.Ops.Addr().String(),
		"IDENTITY_ISSUER="+config.Tokens.Issuer,
		"IDENTITY_AUDIENCE="+config.Tokens.Audience,
		"IDENTITY_DATABASE_URL="+stack.DatabaseURL(),
		"IDENTITY_EVENTSTORE_URL="+app.PostgresEventStore,
		"IDENTITY_ARCHIVE_URL="+stack.ArchiveURL(),
		"IDENTITY_MASTER_KEY="+stack.MasterKey,
		"IDENTITY_KAFKA_BROKERS="+stack.KafkaAddress,
		"IDENTITY_SMS_PROVIDER=print",
		"IDENTITY_TRUSTED_PROXIES=none",
		"IDENTITY_SMS_TEST_NUMBERS="+strings.Join(testNumbers, ","),
		"IDENTITY_RATE_LIMITS="+rateLimits,
		"IDENTITY_CLIENT_ID="+clients.AdminSystem,
		"IDENTITY_CLIENT_SECRET="+stack.ClientSecret,
		"IDENTITY_ADMIN_USER_ID="+stack.AdminUserID.String(),
	)
}
