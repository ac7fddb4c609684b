// Package geo says where an address is, from the operator's own files in MaxMind's database format.
package geo

import (
	"cmp"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"

	"github.com/oschwald/maxminddb-golang/v2"
)

// Location is as much as the files know.
type Location struct {
	// Country is a code of ISO 3166-1.
	Country  string `json:"country,omitempty"`
	City     string `json:"city,omitempty"`
	Operator string `json:"operator,omitempty"`
}

func (l Location) String() string {
	return strings.Join(slices.DeleteFunc([]string{l.City, l.Country, l.Operator}, func(part string) bool { return part == "" }), ", ")
}

// Atlas is some files. The first that knows a part of a location gives it. An empty one knows nothing.
type Atlas []*maxminddb.Reader

// Open reads a file whole, since one that is mapped would crash the service when it is overwritten.
func Open(path string) (*maxminddb.Reader, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := maxminddb.OpenBytes(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if !saysWhere(file) {
		return nil, fmt.Errorf("%s has no country, city or operator in the fields that MaxMind, DB-IP or IPinfo use", path)
	}
	return file, nil
}

// saysWhere looks at a file's first records, some of which may be blank.
func saysWhere(file *maxminddb.Reader) bool {
	left := 10_000
	for network := range file.Networks() {
		if left--; left == 0 || read(network) != (Location{}) {
			return left > 0
		}
	}
	return false
}

// The places of each part in a record. MaxMind and DB-IP nest them, and IPinfo has them flat.
var (
	countryPaths  = paths("country.iso_code country_code country")
	cityPaths     = paths("city.names.en city")
	operatorPaths = paths("autonomous_system_organization traits.autonomous_system_organization traits.isp isp as_name as.name " +
		"traits.organization organization org")
)

// paths are of any, as the library takes them.
func paths(list string) (all [][]any) {
	for dotted := range strings.FieldsSeq(list) {
		var path []any
		for key := range strings.SplitSeq(dotted, ".") {
			path = append(path, key)
		}
		all = append(all, path)
	}
	return all
}

func read(record maxminddb.Result) Location {
	first := func(paths ...[]any) (text string) {
		for _, path := range paths {
			if record.DecodePath(&text, path...) == nil && text != "" { // it fails where a field has another type
				break
			}
		}
		return text
	}
	l := Location{first(countryPaths...), first(cityPaths...), first(operatorPaths...)}
	if len(l.Country) != 2 { // that is its name
		l.Country = ""
	}
	if l.Operator == "" && first([]any{"asn"}) != "" { // only in IPinfo's file of networks is a name an operator's
		l.Operator = first([]any{"name"})
	}
	return l
}

// Locate returns nothing for a text that is no address.
func (a Atlas) Locate(text string) (l Location) {
	address, err := netip.ParseAddr(text)
	if err != nil {
		return l
	}
	for _, file := range a {
		found := read(file.Lookup(address))
		l = Location{cmp.Or(l.Country, found.Country), cmp.Or(l.City, found.City), cmp.Or(l.Operator, found.Operator)}
	}
	return l
}
