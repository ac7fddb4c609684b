#!/usr/bin/env bash
# Sign in by SMS, refresh, have an admin revoke the session, see the next
# refresh refused, and read the sign-in from Kafka.
#
# Needs curl, jq and kcat, and a running `identity dev`.
set -euo pipefail

for tool in curl jq kcat; do
  command -v "$tool" >/dev/null || { echo "Please install $tool." >&2; exit 1; }
done
if [ -z "${IDENTITY_URL:-}" ]; then
  env_file=${IDENTITY_DATA_DIR:-$HOME/.pin-identity}/env
  [ -f "$env_file" ] || { echo "No $env_file: start 'go run ./cmd/identity dev' first." >&2; exit 1; }
  # shellcheck source=/dev/null
  . "$env_file"
fi
phone=${1:-+79123456789}

step() { printf '\n== %s\n' "$*"; }
api() { curl --silent --show-error --fail-with-body "$IDENTITY_URL$1" "${@:2}"; }
guid() { od -An -N16 -tx1 /dev/urandom | tr -d ' \n'; }

step "Ask for a code"
request=$(api /api/investors/auth/request-sign-in -d "{\"phoneNumber\": \"$phone\"}" | jq -r .signInConfirmationRequestId)
code=$(api /dev/sms --get --data-urlencode "phoneNumber=$phone" | jq -r .code)
echo "The SMS says $code"

step "Sign in as an iPhone, which gets its refresh token in the body"
tokens=$(api /api/investors/auth/confirm-sign-in -H 'X-Client-Platform: ios' -d "{
  \"phoneNumber\": \"$phone\", \"signInConfirmationRequestId\": \"$request\", \"confirmationCode\": \"$code\", \"firstName\": \"Анна\"
}")
me=$(api /api/investors/me -H "Authorization: Bearer $(jq -r .accessToken.token <<<"$tokens")")
user=$(jq -r .id <<<"$me")
jq . <<<"$me"

step "Refresh"
tokens=$(api /api/v1/auth/refresh -d "$(jq '{refreshToken}' <<<"$tokens")")
jq '.accessToken | del(.token)' <<<"$tokens"

step "An admin revokes the user's sessions"
admin=$(api /oauth/token -u "$IDENTITY_CLIENT_ID:$IDENTITY_CLIENT_SECRET" -d grant_type=client_credentials | jq -r .access_token)
api "/api/admin/v1/users/$user/sessions/revoke" -H "Authorization: Bearer $admin" \
  -H "X-Admin-User-Id: $IDENTITY_ADMIN_USER_ID" -H "Idempotency-Key: $(guid)" -d '{"reason": "Lost phone"}' | jq .

step "The next refresh is refused"
refusal=$(curl --silent "$IDENTITY_URL/api/v1/auth/refresh" -H 'Accept-Language: en' -d "$(jq '{refreshToken}' <<<"$tokens")")
jq --exit-status 'select(.status == 401)' <<<"$refusal"

step "The sign-in, from Kafka"
for _ in {1..50}; do
  event=$(kcat -b "$IDENTITY_KAFKA_BROKERS" -C -t pin.identity.sign-ins.v1 -e -q |
    jq --slurp --argjson me "$me" 'map(select(.userId == $me.id and .occurredAt == $me.lastSignInAt))[0] // empty')
  [ -z "$event" ] || { echo "$event"; exit 0; }
  sleep 0.2
done
echo "The sign-in did not reach Kafka." >&2
exit 1
