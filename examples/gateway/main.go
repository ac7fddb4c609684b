// Command gateway is a service that greets whoever has a live access token.
//
//	set -a; . ~/.pin-identity/env; set +a
//	go run ./examples/gateway
//	curl -H "Authorization: Bearer $ACCESS_TOKEN" http://127.0.0.1:9000
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"time"

	"pin.internal/identity/gateway"
)

func main() {
	address := flag.String("listen", "127.0.0.1:9000", "where to listen")
	flag.Parse()

	guard, err := gateway.Start(context.Background(), gateway.Config{
		URL:          os.Getenv("IDENTITY_URL"),
		Issuer:       os.Getenv("IDENTITY_ISSUER"),
		ClientID:     os.Getenv("IDENTITY_CLIENT_ID"),
		ClientSecret: os.Getenv("IDENTITY_CLIENT_SECRET"),
	})
	if err != nil {
		log.Fatal(err)
	}
	greet := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who, _ := gateway.FromContext(r.Context())
		fmt.Fprintln(w, "Hello,", who.UserID)
	})
	server := http.Server{Addr: *address, Handler: guard.Middleware(greet), ReadHeaderTimeout: 5 * time.Second}
	log.Fatal(server.ListenAndServe())
}
