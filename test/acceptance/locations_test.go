package acceptance

import (
	"cmp"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"

	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/platform/geo"
	"pin.internal/identity/internal/relay"
	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
)

// inLagos gives one network a city in one file, and an operator in another, as MaxMind does.
func inLagos(w *world) {
	for _, record := range []mmdbtype.Map{
		{"country": mmdbtype.Map{"iso_code": mmdbtype.String("NG")},
			"city": mmdbtype.Map{"names": mmdbtype.Map{"en": mmdbtype.String("Lagos")}}},
		{"autonomous_system_organization": mmdbtype.String("Example Net")},
	} {
		tree, err := mmdbwriter.New(mmdbwriter.Options{DatabaseType: "Test", IncludeReservedNetworks: true})
		NoError(w.t, err)
		NoError(w.t, tree.Insert(&net.IPNet{IP: net.IP{203, 0, 113, 0}, Mask: net.CIDRMask(24, 32)}, record))
		file, err := os.Create(filepath.Join(w.t.TempDir(), "test.mmdb"))
		NoError(w.t, err)
		_, err = tree.WriteTo(file)
		NoError(w.t, errors.Join(err, file.Close()))
		opened, err := geo.Open(file.Name())
		NoError(w.t, err)
		w.config.Atlas = append(w.config.Atlas, opened)
	}
}

func TestTimelinesDevicesFindingsAndMessagesSayWhereFrom(t *testing.T) {
	t.Parallel()
	w, there := newWorld(t, watched, inLagos), forwardedFor("203.0.113.9")
	lagos := geo.Location{Country: "NG", City: "Lagos", Operator: "Example Net"}
	d := w.SignIn(w.NewUser().Phone, there)
	w.Do("PUT", MePath+"/pin-code", Object("pinCode", pin), Bearer(d.Access), there).Want(204)
	w.Do("PUT", MePath+"/two-factor", `{"enabled": true}`, Bearer(d.Access), there).Want(403)

	type located struct{ Device wire.Device }
	devices := As[Page[located]](w.Do("GET", MePath+"/sessions", "", Bearer(d.Access)).Want(200)).Items
	sessions := List[located](w.Client, "/users/"+d.UserID+"/sessions?")
	findings, _ := w.findings("")
	timeline := List[wire.Entry](w.Client, "/ledger/users/"+d.UserID+"/timeline?")
	Equal(t, "locations", []geo.Location{
		devices[0].Device.Location, devices[1].Device.Location, cmp.Or(sessions[0].Device.Location, sessions[1].Device.Location),
		findings[0].Location, timeline[len(timeline)-1].Origin.Location,
	}, []geo.Location{{}, lagos, lagos, lagos, lagos})

	w.Admin("POST", "/users/"+d.UserID+"/unlock", "", there).Want(200)
	w.awaitReader(subscription.Relay)
	var told []string
	for _, message := range append(w.published(relay.SignInsTopic, d.UserID), w.published(relay.SecurityTopic, d.UserID)...) {
		var place geo.Location
		NoError(t, json.Unmarshal(message.Value, &place))
		told = append(told, place.String())
	}
	Equal(t, "Kafka, which does not say where staff are", told, []string{"", "Lagos, NG", "Lagos, NG", ""})
}
