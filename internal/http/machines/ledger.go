package machines

import (
	"net/http"
	"strconv"

	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
)

// These routes are for an auditor. They need no token, and show only keys and hashes.

func (a *API) publishLedgerKey(w http.ResponseWriter, _ *http.Request) error {
	keys, err := a.Ledger.PublicKeysPEM()
	if err != nil {
		return err
	}
	return web.Write(w, http.StatusOK, "text/plain", keys)
}

func (a *API) publishCheckpoint(w http.ResponseWriter, r *http.Request) error {
	head, err := a.Ledger.Tree.Head(r.Context())
	if err != nil {
		return err
	}
	return web.Write(w, http.StatusOK, "text/plain; charset=utf-8", []byte(head.Note))
}

func (a *API) publishCheckpointKey(w http.ResponseWriter, r *http.Request) error {
	head, err := a.Ledger.Tree.Head(r.Context())
	if err != nil {
		return err
	}
	key, err := a.Ledger.Tree.VerifierKey(head.Origin)
	if err != nil {
		return err
	}
	return web.Write(w, http.StatusOK, "text/plain", []byte(key+"\n"))
}

func (a *API) proveConsistency(w http.ResponseWriter, r *http.Request) error {
	view, err := a.Ledger.Tree.View(r.Context())
	if err != nil {
		return err
	}
	f := web.FieldErrors{}
	query := f.Parameters(r, "from", "to")
	from, fromErr := strconv.ParseInt(query["from"], 10, 64)
	to, toErr := strconv.ParseInt(query["to"], 10, 64)
	f.Check(fromErr == nil && from >= 1, "from", web.WrongFormat)
	f.Check(toErr == nil && to >= 1, "to", web.WrongFormat)
	if err := f.Err(); err != nil {
		return err
	}
	if from > to || to > view.N {
		return fault.NotFound
	}
	proof, err := view.Consistency(r.Context(), from, to)
	if err != nil {
		return err
	}
	return web.OK(w, struct {
		Proof tlog.TreeProof `json:"proof"`
	}{append(tlog.TreeProof{}, proof...)})
}
