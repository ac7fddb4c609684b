package httpapi

import (
	"net/http"
	"time"

	"github.com/gorilla/mux"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/user"
)

type activeSessionBody struct {
	ID         id.Session    `json:"id"`
	FamilyID   id.Family     `json:"familyId"`
	SignedInAt time.Time     `json:"signedInAt"`
	CreatedAt  time.Time     `json:"createdAt"`
	ExpiresAt  time.Time     `json:"expiresAt"`
	Device     ledger.Device `json:"device"`
	Current    bool          `json:"current"`
}

func (a *API) listDevices(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	sessions, err := a.Commands.Devices(r.Context(), bearer)
	if err != nil {
		return err
	}
	return ok(w, struct {
		Items []activeSessionBody `json:"items"`
	}{mapAll(sessions, func(s user.Session) activeSessionBody {
		return activeSessionBody{
			ID: s.ID, FamilyID: id.FamilyOf(s.ID), SignedInAt: s.SignedInAt, CreatedAt: s.CreatedAt, ExpiresAt: s.ExpiresAt,
			Device: ledger.Device{Platform: s.Platform, Device: s.Device}, Current: id.FamilyOf(s.ID) == id.FamilyOf(bearer.Session),
		}
	})})
}

func (a *API) endDevice(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var target id.Session
	f := findings{}
	f.guid("sessionId", mux.Vars(r)["sessionId"], &target)
	if err := f.err(); err != nil {
		return err
	}
	return noContent(w, a.Commands.EndDevice(r.Context(), bearer, target))
}
