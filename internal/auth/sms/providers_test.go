package sms

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

const signingKey = "twenty-four or more bytes of key"

var message = Message{RequestID: id.NewCodeRequest(), To: "+79123456789", Code: "042917",
	Text: "Код: 042917 & всё", Language: speaking("ru"), Life: 5 * time.Minute}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func webhookTo(t *testing.T, url string) Sender {
	webhook, err := NewWebhook(url+"/hook?token=hunter2", secret.Text("whsec_"+base64.StdEncoding.EncodeToString([]byte(signingKey))))
	if err != nil {
		t.Fatal(err)
	}
	return webhook
}

func twilioTo(_ *testing.T, url string) Sender {
	return Twilio{URL: url, AccountSID: "AC1", Secret: "hunter2", From: "PIN"}
}

func TestTheWebhookIsSignedAsTheStandardSays(t *testing.T) {
	var got webhookBody
	err := webhookTo(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mac := hmac.New(sha256.New, []byte(signingKey))
		fmt.Fprintf(mac, "%s.%s.%s", message.RequestID, r.Header.Get("Webhook-Timestamp"), body)
		if r.Header.Get("Webhook-Id") != message.RequestID.String() ||
			r.Header.Get("Webhook-Signature") != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) ||
			json.Unmarshal(body, &got) != nil {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})).Send(t.Context(), message)
	sent := fmt.Sprintln(got.Type, got.Data.PhoneNumber, got.Data.Text, got.Data.Code, got.Data.Language,
		got.Data.ExpiresAt.Sub(got.Timestamp))
	if err != nil || sent != "sms.send +79123456789 Код: 042917 & всё 042917 ru 5m0s\n" {
		t.Errorf("sent %s, %v", sent, err)
	}
}

func TestTwilioGetsTheDocumentedRequest(t *testing.T) {
	for from, field := range map[string]string{"+15005550006": "From", "MGbank": "From",
		"MG" + strings.Repeat("a", 32): "MessagingServiceSid"} {
		var got url.Values
		sender := Twilio{AccountSID: "AC1", Secret: "hunter2", From: from, URL: serve(t, func(w http.ResponseWriter, r *http.Request) {
			name, password, _ := r.BasicAuth()
			if r.ParseForm() == nil && r.URL.Path == "/2010-04-01/Accounts/AC1/Messages.json" && name+":"+password == "AC1:hunter2" {
				got = r.PostForm
			}
			w.WriteHeader(http.StatusCreated)
		})}
		err := sender.Send(t.Context(), message)
		want := url.Values{field: {from}, "To": {"+79123456789"}, "Body": {"Код: 042917 & всё"}, "ValidityPeriod": {"300"}}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%v (-want +got):\n%s", err, diff)
		}
	}
}

func TestOnlyAMessageThatWasSurelyNotTakenIsSentAgain(t *testing.T) {
	const hang, cut = -1, -2
	for name, senderTo := range map[string]func(*testing.T, string) Sender{"webhook": webhookTo, "twilio": twilioTo} {
		for _, answers := range [][]int{{429, 200}, {429, 429, 429}, {400}, {408}, {500}, {504}, {307}, {hang}, {cut}} {
			t.Run(fmt.Sprint(name, answers), func(t *testing.T) {
				t.Parallel()
				ctx, timeOut := context.WithCancel(t.Context())
				defer timeOut()
				var calls atomic.Int64
				err := senderTo(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
					switch status := answers[min(int(calls.Add(1)), len(answers))-1]; status {
					case hang:
						timeOut()
						<-t.Context().Done()
					case cut:
						panic(http.ErrAbortHandler)
					default:
						w.Header().Set("Location", "/elsewhere")
						w.WriteHeader(status)
						fmt.Fprint(w, `{"code": 21211, "message": "+79123456789 cannot get 042917"}`)
					}
				})).Send(ctx, message)

				if delivered := answers[len(answers)-1] == 200; int(calls.Load()) != len(answers) || (err == nil) != delivered {
					t.Errorf("%d calls, %v", calls.Load(), err)
				}
				if last := answers[len(answers)-1]; errors.Is(err, ErrNotTaken) != (last == 400 || last == 429) {
					t.Errorf("wrong about whether it may arrive: %v", err)
				}
				for _, private := range []string{"9123456789", "042917", "hunter2"} {
					if strings.Contains(fmt.Sprint(err), private) {
						t.Errorf("the error holds %s: %v", private, err)
					}
				}
			})
		}
	}
}

func TestAProviderThatCannotBeReachedSurelyTookNothing(t *testing.T) {
	closed, untrusted := httptest.NewServer(nil), httptest.NewTLSServer(nil)
	closed.Close()
	defer untrusted.Close()
	for _, url := range []string{closed.URL, untrusted.URL} {
		if err := webhookTo(t, url).Send(t.Context(), message); !errors.Is(err, ErrNotTaken) {
			t.Errorf("got %v", err)
		}
	}
}

func TestOnlyARefusalOfTheNumberMakesItUnreachable(t *testing.T) {
	for _, c := range []struct {
		senderTo func(*testing.T, string) Sender
		body     string
		want     bool
	}{
		{twilioTo, `{"code": 21211}`, true}, {twilioTo, `{"code": 21614}`, true}, {twilioTo, `{"code": 21610}`, true},
		{twilioTo, `{"code": 21635}`, true}, {twilioTo, `{"code": 21265}`, true}, {twilioTo, `{"code": 21266}`, true},
		{twilioTo, `{"code": 21268}`, true},
		{twilioTo, `{"code": 21408}`, true},
		{twilioTo, `{"code": 21606}`, false}, {twilioTo, `<html>`, false},
		{webhookTo, `{"code": "IDENTITY_PHONE_UNREACHABLE"}`, true}, {webhookTo, `{"code": 21211}`, false}, {webhookTo, ``, false},
	} {
		err := c.senderTo(t, serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, c.body, 400) })).Send(t.Context(),
			message)
		if errors.Is(err, fault.PhoneUnreachable) != c.want || !errors.Is(err, ErrNotTaken) {
			t.Errorf("%s: %v", c.body, err)
		}
	}
}

func TestATwilioAPIKeySignsInForItsAccount(t *testing.T) {
	var got string
	err := Twilio{AccountSID: "AC1", KeySID: "SK1", Secret: "hunter2", URL: serve(t, func(_ http.ResponseWriter, r *http.Request) {
		name, password, _ := r.BasicAuth()
		got = name + ":" + password + r.URL.Path
	})}.Send(t.Context(), message)
	if err != nil || got != "SK1:hunter2/2010-04-01/Accounts/AC1/Messages.json" {
		t.Errorf("%s, %v", got, err)
	}
}
