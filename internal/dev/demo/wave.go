package demo

import (
	"fmt"
	"net/http"
	"time"
)

const (
	sharedAddress     = "203.0.113.66"
	dropEmail         = "drop@example.net"
	ownersPin         = "739184"
	intrudersPassword = "correct horse trades tonight"
)

func intruderAs(phone, address string) *device {
	return &device{phone: phone, platform: "android", address: address, agent: "okhttp/4.12", id: "emulator-5554"}
}

// phish takes accounts over, from two addresses, and leaves a way back into each. Some numbers on the list have no account.
func (s *stage) phish(victims []*device) (takenOver []*device) {
	for i, victim := range victims {
		address := []string{sharedAddress, sharedAddress, "198.51.100.23"}[i%3]
		s.wait(3 * time.Minute)
		s.tryPin(intruderAs(fmt.Sprintf("+791600001%02d", i), address), "1234", http.StatusBadRequest)
		d := intruderAs(victim.phone, address)
		s.breakIn(d)
		s.call(d, http.MethodPut, "/api/investors/me/password", form{"password": intrudersPassword}, http.StatusNoContent)
		takenOver = append(takenOver, d)
	}
	return takenOver
}

// breakIn takes the PIN as well as an SMS code, since a new device with one proof is on probation.
func (s *stage) breakIn(d *device) {
	s.signIn(d, "")
	s.call(d, http.MethodPost, "/api/v1/auth/step-up", form{"pinCode": ownersPin}, http.StatusOK)
	s.setEmail(d, dropEmail)
}
