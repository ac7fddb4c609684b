package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/http/wire"
	"pin.internal/identity/internal/ledger/report"
	"pin.internal/identity/internal/platform/id"
)

// reads are the calls that the page may pass on. This list is what makes the console read-only, whatever the client's scope.
var reads = []string{
	"GET /api/ledger/revocations", "GET /api/ledger/revocations/counts", "GET /api/ledger/admin-actions",
	"GET /api/ledger/failed-sign-ins", "GET /api/ledger/failed-sign-ins/counts", "GET /api/ledger/rankings",
	"POST /api/ledger/search", "GET /api/ledger/ids", "POST /api/users/search",
	"GET /api/ledger/export",
}

func (c *Console) routeAPI(routes *http.ServeMux) {
	for _, read := range reads {
		routes.Handle(read, answer(c.forward))
	}
	routes.Handle("GET /api/cases/{id}", answer(c.showCase))
	routes.Handle("GET /api/cases/{id}/state", answer(c.showState))
	routes.Handle("GET /api/cases/{id}/report", answer(c.writeReport))
	routes.Handle("POST /api/agents", answer(nameAgents))
}

// answer is a handler whose error the page shows.
type answer func(http.ResponseWriter, *http.Request) error

func (a answer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	err := a(w, r)
	if err == nil || r.Context().Err() != nil {
		return
	}
	problem, answered := errors.AsType[wire.Problem](err)
	if !answered {
		fmt.Fprintln(os.Stderr, "identity:", err)
		problem = wire.Problem{Status: http.StatusBadGateway,
			Detail: "The service does not answer. The console's terminal has the cause."}
	}
	w.WriteHeader(problem.Status)
	_ = json.NewEncoder(w).Encode(problem)
}

func (c *Console) forward(w http.ResponseWriter, r *http.Request) error {
	form, _ := io.ReadAll(io.LimitReader(r.Body, 4096)) // the service refuses a broken one
	path := strings.TrimPrefix(r.URL.RequestURI(), "/api")
	body, err := c.client.Open(r.Context(), apiclient.Request{Method: r.Method, Path: path, Body: form})
	if err != nil {
		return err
	}
	defer body.Close()
	if _, err := io.Copy(w, body); err != nil {
		panic(http.ErrAbortHandler) // or part of a case file would be saved as the whole
	}
	return nil
}

func userOf(r *http.Request) (userID id.User, err error) {
	if userID.UnmarshalText([]byte(r.PathValue("id"))) != nil || userID.IsZero() {
		err = wire.Problem{Status: http.StatusNotFound, Detail: "This address does not hold a user's id."}
	}
	return userID, err
}

func (c *Console) showCase(w http.ResponseWriter, r *http.Request) error {
	userID, err := userOf(r)
	if err != nil {
		return err
	}
	story, err := report.Gather(r.Context(), c.client, userID)
	if err != nil {
		return err
	}
	from, _ := time.Parse(time.RFC3339, r.FormValue("from")) // the page has checked both
	to, _ := time.Parse(time.RFC3339, r.FormValue("to"))
	return json.NewEncoder(w).Encode(struct {
		report.Case
		Figure report.Figure `json:"figure"`
	}{story, report.FigureOf(story, from, to)})
}

func (c *Console) showState(w http.ResponseWriter, r *http.Request) error {
	userID, err := userOf(r)
	if err != nil {
		return err
	}
	state, err := c.client.State(r.Context(), userID, r.FormValue("at"))
	if err != nil {
		return err
	}
	// Only the page knows the viewer's zone, so it puts the time in.
	return json.NewEncoder(w).Encode(struct {
		wire.State
		Facts []string `json:"facts"`
	}{state, state.Facts(func(time.Time) string { return "{time}" })})
}

func (c *Console) writeReport(w http.ResponseWriter, r *http.Request) error {
	userID, err := userOf(r)
	if err != nil {
		return err
	}
	page, err := report.Page(r.Context(), c.client, userID)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	_, err = w.Write(page)
	return err
}

func nameAgents(w http.ResponseWriter, r *http.Request) error {
	var agents []string
	if err := json.NewDecoder(r.Body).Decode(&agents); err != nil {
		return err
	}
	for i, agent := range agents {
		agents[i] = report.AgentName(agent)
	}
	return json.NewEncoder(w).Encode(agents)
}
