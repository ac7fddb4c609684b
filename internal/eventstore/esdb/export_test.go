package esdb

import "time"

const MaxCalls = maxCalls

// SetTimeouts must be called before the store is used.
func (s *Store) SetTimeouts(call, quiet time.Duration) {
	s.clients.callTimeout, s.quietPeriod = call, quiet
}
