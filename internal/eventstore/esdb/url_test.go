package esdb_test

import (
	"strings"
	"testing"

	"pin.internal/identity/internal/eventstore/esdb"
)

func TestCheckURLAccepts(t *testing.T) {
	for _, url := range []string{
		"esdb://localhost:2113?tls=false",
		"esdb://admin:hunter2%2F%40@db.example",
		"esdb://admin:hunter2@a.example:2113,b.example:2113,c.example:2113?nodePreference=leader",
		"esdb+discover://db.example:2113?KEEPALIVEINTERVAL=10000&keepAliveTimeout=10000",
	} {
		if err := esdb.CheckURL(url); err != nil {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestCheckURLRefusesWithoutQuoting(t *testing.T) {
	for url, want := range map[string]string{
		"":                                     "want esdb://",
		"hunter2":                              "want esdb://",
		"postgres://admin:hunter2@db":          "want esdb://",
		"esdb://admin:hunter2@":                "want esdb://",
		"esdb://admin:hunter2@db:port":         "want esdb://",
		"esdb://admin:hunter2%@db":             "want esdb://",
		"esdb://admin:1/hunter2@db":            "want esdb://",
		"esdb://admin:1#hunter2@db":            "want esdb://",
		"esdb://admin:1,x/hunter2@db":          "want esdb://",
		"esdb://admin:1?hunter2@db":            "unknown",
		"esdb://hunter2@db":                    "needs a password",
		"esdb://admin:hunter2@db?tls=false":    "only over TLS",
		"esdb://db?tsl=false":                  "unknown",
		"esdb://db?tls=hunter2":                "tls",
		"esdb://db?tlsCaFile=hunter2":          "tlsCaFile",
		"esdb://db?userCertFile=hunter2":       "userKeyFile",
		"esdb://db?nodePreference=follower":    "must be leader",
		"esdb://db?keepAliveInterval=5000":     "at least 10000",
		"esdb://db?gossipTimeout=0":            "at least 1",
		"esdb://db?tls=false;password=hunter2": "want esdb://",
	} {
		if err := esdb.CheckURL(url); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want an error that says %q and quotes nothing", url, err, want)
		}
	}
}
