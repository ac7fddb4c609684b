package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

// callTimeout ends a call to a server that has gone silent.
const callTimeout = 2 * time.Minute

type bucket struct {
	client       *minio.Client
	name, prefix string
}

func openBucket(u *url.URL) (Store, error) {
	query := u.Query()
	endpoint, err := url.Parse(cmp.Or(query.Get("endpoint"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errors.New("want an http:// or https:// URL as the endpoint")
	}
	for name := range query {
		if name != "endpoint" && name != "region" {
			return nil, fmt.Errorf("%q is not a parameter: want endpoint or region", name)
		}
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Secure: endpoint.Scheme == "https", Region: query.Get("region"), MaxRetries: 3,
		Creds: credentials.New(&signedOnly{credentials.Chain{Providers: []credentials.Provider{
			&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}, &credentials.IAM{},
		}}}),
	})
	return bucket{client, u.Host, strings.Trim(u.Path, "/")}, cmp.Or(err, s3utils.CheckValidBucketName(u.Host))
}

// signedOnly fails where the library would go on anonymously.
type signedOnly struct{ credentials.Chain }

func (s *signedOnly) RetrieveWithCredContext(with *credentials.CredContext) (credentials.Value, error) {
	keys, err := s.Chain.RetrieveWithCredContext(with)
	if keys.SignerType.IsAnonymous() {
		return keys, errors.New("there are no keys for S3: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or mend the machine's role")
	}
	return keys, err
}

func (b bucket) Add(ctx context.Context, name string, content []byte) error {
	if _, err := b.Read(ctx, name, 0, 1); !errors.Is(err, ErrDamaged) { // some servers ignore If-None-Match
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	options := minio.PutObjectOptions{DisableMultipart: true, SendContentMd5: true}
	options.SetMatchETagExcept("*")
	_, err := b.client.PutObject(ctx, b.name, path.Join(b.prefix, name), bytes.NewReader(content), int64(len(content)), options)
	if minio.ToErrorResponse(err).Code == minio.PreconditionFailed {
		return nil
	}
	return unreachable(err)
}

func (b bucket) Read(ctx context.Context, name string, offset, length int64) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var options minio.GetObjectOptions
	if err := options.SetRange(offset, offset+length-1); err != nil {
		return nil, unreachable(err)
	}
	body, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, path.Join(b.prefix, name), options)
	switch failure := minio.ToErrorResponse(err); {
	case failure.Code == minio.NoSuchKey:
		return nil, missing(name)
	case failure.StatusCode == http.StatusRequestedRangeNotSatisfiable:
		return nil, nil
	case err != nil:
		return nil, unreachable(err)
	}
	defer body.Close()
	part, err := io.ReadAll(io.LimitReader(body, length))
	return part, unreachable(err)
}
