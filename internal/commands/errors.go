package commands

import (
	"context"
	"errors"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/fault"
)

// CodeOf returns what a caller is told of an error.
func CodeOf(err error) fault.Code {
	if code, refused := errors.AsType[fault.Code](err); refused {
		return code
	}
	if errors.Is(err, eventstore.ErrUnavailable) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) ||
		database.IsOutage(err) {
		return fault.Unavailable
	}
	return fault.Internal
}

func resultOf(err error) string {
	if err == nil {
		return "success"
	}
	return string(CodeOf(err))
}
