package esdb

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
)

const (
	minKeepAliveMillis = 10_000
	maxSeedSeconds     = 2 // a seed that is silent must leave a call time for the next
)

var settings = []string{
	"tls", "tlsCaFile", "tlsVerifyCert", "userCertFile", "userKeyFile", "keepAliveInterval", "keepAliveTimeout",
	"nodePreference", "gossipTimeout", "discoveryInterval", "maxDiscoverAttempts", "defaultDeadline",
}

var errMalformedURL = errors.New("want esdb://[user:password@]host[:port][,host...][?setting=value&...], with the password percent-encoded")

// CheckURL validates a connection string without connecting. Its errors quote
// no part of the string, which may hold a password.
func CheckURL(url string) error {
	_, err := parseURL(url)
	return err
}

// parseURL never passes on the client's errors, which quote what they refuse.
func parseURL(text string) (*client.Configuration, error) {
	address, query, _ := strings.Cut(text, "?")
	if err := checkSettings(query); err != nil {
		return nil, err
	}
	config, err := client.ParseConnectionString(text)
	switch {
	// An unescaped character can make a password pass for a host, which errors would then name.
	case err != nil, strings.Contains(text, "#"), strings.Contains(address, "@") && config.Username == "":
		return nil, errMalformedURL
	case config.Username != "" && config.Password == "":
		return nil, errors.New("a user needs a password")
	case config.DisableTLS && (config.Username != "" || config.UserCertFile != ""):
		return nil, errors.New("credentials are sent only over TLS: remove them or tls=false")
	case config.NodePreference != client.NodePreferenceLeader:
		return nil, errors.New("nodePreference must be leader, because other nodes may be stale")
	case config.GossipTimeout < 1:
		return nil, errors.New("gossipTimeout must be at least 1 second")
	}
	if config.UserCertFile != "" || config.UserKeyFile != "" {
		if _, err := tls.LoadX509KeyPair(config.UserCertFile, config.UserKeyFile); err != nil {
			return nil, errors.New("userCertFile and userKeyFile must name a PEM certificate and its key")
		}
	}

	config.MaxDiscoverAttempts = 1 // discovery cannot be interrupted, and the next call tries again
	if len(config.GossipSeeds) > 0 {
		config.DnsDiscover = false // or the client would ignore the seeds
		config.GossipTimeout = min(config.GossipTimeout, maxSeedSeconds)
	}
	return config, nil
}

// checkSettings also refuses what the client would only warn of, on the standard logger.
func checkSettings(query string) error {
	values, err := url.ParseQuery(query)
	if err != nil {
		return errMalformedURL
	}
	for key := range values {
		known := slices.IndexFunc(settings, func(name string) bool { return strings.EqualFold(name, key) })
		if known < 0 {
			return fmt.Errorf("a setting is unknown: the settings are %s", strings.Join(settings, ", "))
		}
		name, value := settings[known], values.Get(key)
		if millis, _ := strconv.Atoi(value); name == "keepAliveInterval" && millis != -1 && millis < minKeepAliveMillis {
			return fmt.Errorf("keepAliveInterval must be at least %d, or -1", minKeepAliveMillis)
		}
		if _, err := client.ParseConnectionString("esdb://localhost?" + name + "=" + url.QueryEscape(value)); err != nil {
			return fmt.Errorf("the value of %s is not usable", name)
		}
	}
	return nil
}
