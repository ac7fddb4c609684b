// Package s3test runs a real S3 server, SeaweedFS, on loopback.
package s3test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

const accessKey, secretKey = "archive", "not-a-real-secret"

// Env holds the credentials of every server that Start starts.
var Env = []string{"AWS_ACCESS_KEY_ID=" + accessKey, "AWS_SECRET_ACCESS_KEY=" + secretKey}

// Start returns the IDENTITY_ARCHIVE_URL of an empty bucket, and a function that kills the server.
func Start(t testing.TB) (archiveURL string, kill func()) {
	machine.OnlyIfLong(t)
	args := []string{"server", "-s3", "-dir", t.TempDir(), "-ip", "127.0.0.1", "-ip.bind", "127.0.0.1", "-master.telemetry=false",
		"-s3.port.iceberg=0", "-master.volumeSizeLimitMB=64", "-volume.max=20", "-master.raftHashicorp", "-master.electionTimeout=200ms",
		"-master.heartbeatInterval=100ms"}
	var endpoint string
	for _, part := range []string{"master", "volume", "filer", "s3"} {
		for _, flag := range []string{".port.grpc", ".port"} {
			port, err := machine.FreePort()
			apitest.NoError(t, err)
			args, endpoint = append(args, fmt.Sprint("-", part, flag, "=", port)), fmt.Sprint("127.0.0.1:", port)
		}
	}
	server := exec.Command(machine.Program(t, "weed"), args...)
	server.Env = append(os.Environ(), Env...)
	apitest.NoError(t, server.Start())
	kill = sync.OnceFunc(func() {
		_ = server.Process.Kill() // it may have ended
		_ = server.Wait()
	})
	t.Cleanup(kill)

	client, err := minio.New(endpoint, &minio.Options{Creds: credentials.NewStaticV4(accessKey, secretKey, ""), MaxRetries: 1})
	apitest.NoError(t, err)
	apitest.Eventually(t, "SeaweedFS takes files", func() bool {
		_ = client.MakeBucket(t.Context(), "ledger", minio.MakeBucketOptions{}) // it may be there already
		_, err := client.PutObject(t.Context(), "ledger", "probe", strings.NewReader("probe"), 5, minio.PutObjectOptions{})
		return err == nil
	})
	return "s3://ledger/identity?region=us-east-1&endpoint=http://" + endpoint, kill
}
