package esdb

import (
	"errors"
	"fmt"
	"strings"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pin.internal/identity/internal/eventstore"
)

var (
	errClosed  = errors.New("the store is closed")
	errStalled = errors.New("the log has grown, but the subscription delivers nothing")
)

// translate counts all but a clear verdict as an outage, because that is the
// safe guess about an append: it may have landed.
func translate(err error) error {
	switch {
	case err == nil:
		return nil
	case hasCode(err, client.ErrorCodeWrongExpectedVersion):
		return eventstore.ErrConflict
	case hasCode(err, client.ErrorCodeStreamDeleted), status.Code(err) == codes.InvalidArgument:
		return fmt.Errorf("EventStoreDB refused the request: %w", err)
	default:
		return eventstore.Unavailable(err)
	}
}

// isUnknownStream tells the server's answer from a call that failed with the
// status NotFound, as a follower's refusal does. The client gives both one code.
func isUnknownStream(err error) bool {
	return hasCode(err, client.ErrorCodeResourceNotFound) && status.Code(err) != codes.NotFound
}

// isInvalidPosition knows the answer of servers from 24.10 on. Earlier ones answer as for a failed disk, which must stay an outage.
func isInvalidPosition(err error) bool {
	return err != nil && strings.Contains(err.Error(), "ReadAllResult: InvalidPosition")
}

func hasCode(err error, code client.ErrorCode) bool {
	e, ok := errors.AsType[*client.Error](err)
	return ok && e.Code() == code
}
