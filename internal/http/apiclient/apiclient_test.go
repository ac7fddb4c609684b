package apiclient

import (
	"os/exec"
	"regexp"
	"testing"
)

func TestTheClientsOfTheAPILinkNoStore(t *testing.T) {
	linked, err := exec.Command("go", "list", "-deps", ".", "../../cli/remote").Output()
	if store := regexp.MustCompile(`(?m)^.*(pgx/v5$|pgconn|parquet|minio|watermill).*`).Find(linked); err != nil || store != nil {
		t.Errorf("%s is linked (%v)", store, err)
	}
}
