package gateway_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"

	"pin.internal/identity/gateway"
)

func Example() {
	// This service is down, so the gateway never syncs and lets nobody in.
	service := httptest.NewServer(http.NotFoundHandler())
	defer service.Close()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	guard, err := gateway.Start(ctx, gateway.Config{
		URL: service.URL, ClientID: "edge", ClientSecret: "from `identity clients add`", Log: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		log.Print(err)
		return
	}
	handler := guard.Middleware(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who, _ := gateway.FromContext(r.Context())
		fmt.Fprintln(w, "Hello,", who.UserID)
	}))

	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/portfolio", nil))
	fmt.Println(answer.Code, guard.Check())
	// Output: 503 gateway: not in sync with the identity service
}
