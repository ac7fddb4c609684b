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

// isInvalidPosition also knows the answer of servers up to 23.10, which have no status for it.
func isInvalidPosition(err error) bool {
	return status.Code(err) == codes.InvalidArgument || err != nil && strings.Contains(err.Error(), "ReadAllResult")
}

func hasCode(err error, code client.ErrorCode) bool {
	e, ok := errors.AsType[*client.Error](err)
	return ok && e.Code() == code
}
