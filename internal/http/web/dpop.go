package web

import (
	"errors"
	"fmt"
	"net/http"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/dpop"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/words"
)

// Here returns what the DPoP proof of a request to this service must name. It does not go by the Host header, which the caller chooses.
func (s *Server) Here(r *http.Request) dpop.Target {
	return dpop.Target{Method: r.Method, Bases: s.Addresses, Path: r.URL.EscapedPath()}
}

// HereForMachines also takes the address that was called, such as the admin listener's.
// A machine shows its token for this service to no other server, so no other can have a proof to pass on.
func (s *Server) HereForMachines(r *http.Request) dpop.Target {
	here := s.Here(r)
	here.Bases = append(dpop.BasesAt(r.Host), here.Bases...)
	return here
}

// ProvedKey returns the key to which a request wants its tokens bound, or none.
func (s *Server) ProvedKey(r *http.Request, to dpop.Target) (accesstoken.Thumbprint, error) {
	key, err := s.DPoP.KeyOf(r.Header, to)
	return key, s.dpopRefusal(err)
}

func (s *Server) dpopRefusal(err error) error {
	refusal, is := errors.AsType[dpop.Refusal](err)
	if !is {
		return err
	}
	s.Metrics.DPoPRefusals.WithLabelValues(string(refusal.Kind)).Inc()
	code := fault.Unauthorized
	switch refusal.Kind {
	case dpop.NeedsNonce:
		code = fault.DPoPNonceRequired
	case dpop.Invalid, dpop.Replayed:
		code = fault.DPoPInvalid
	case dpop.WithoutKey, dpop.WrongScheme:
	}
	return fmt.Errorf("%w: %w", Explained{code, words.Key("error.dpop_because").With("cause", refusal.Why)}, refusal)
}
