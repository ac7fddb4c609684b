package geo

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"
)

type (
	fields = mmdbtype.Map
	text   = mmdbtype.String
)

func fileOf(t *testing.T, record fields) string {
	tree, err := mmdbwriter.New(mmdbwriter.Options{DatabaseType: "Test", IncludeReservedNetworks: true})
	file, createErr := os.Create(filepath.Join(t.TempDir(), "test.mmdb"))
	if err := errors.Join(err, createErr); err != nil {
		t.Fatal(err)
	}
	err = tree.Insert(&net.IPNet{IP: net.IP{203, 0, 113, 0}, Mask: net.CIDRMask(24, 32)}, record)
	_, writeErr := tree.WriteTo(file)
	if err := errors.Join(err, writeErr, file.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

func TestEachMakersFileIsRead(t *testing.T) {
	for want, record := range map[string]fields{
		"Lagos, NG, Enterprise": {
			"country": fields{"iso_code": text("NG")}, "city": fields{"names": fields{"en": text("Lagos")}},
			"traits": fields{"autonomous_system_organization": text("Enterprise")},
		},
		"Maker's ASN":      {"autonomous_system_organization": text("Maker's ASN")},
		"Only ISP":         {"traits": fields{"isp": text("Only ISP")}},
		"NG, IPinfo Lite":  {"country": text("Nigeria"), "country_code": text("NG"), "as_name": text("IPinfo Lite")},
		"Lagos, NG":        {"country": text("NG"), "city": text("Lagos")},
		"IPinfo's network": {"asn": text("AS64500"), "name": text("IPinfo's network")},
	} {
		file, err := Open(fileOf(t, record))
		if err != nil {
			t.Fatal(want, err)
		}
		if got := (Atlas{file}).Locate("203.0.113.9").String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if got := (Atlas{file}).Locate("198.51.100.1"); got != (Location{}) {
			t.Errorf("%s: another address is in %v", want, got)
		}
	}
}

func TestAFileThatWouldSayNothingIsRefused(t *testing.T) {
	_, err := Open(fileOf(t, fields{"is_anonymous": mmdbtype.Bool(true), "name": text("Something")}))
	if err == nil || !strings.Contains(err.Error(), "has no country, city or operator") {
		t.Error(err)
	}
}
