#!/usr/bin/env bash
# After a restore to an earlier time, repeats the blocks, unblocks, unlocks, resets, holds, archives,
# reopenings and erasures that the service's logs show since then, in their order.
#
#   repeat-admin-changes.sh 2026-03-01T04:00:00Z replica-1.log replica-2.log
#
# Needs curl, jq and openssl, and IDENTITY_URL, IDENTITY_CLIENT_ID, IDENTITY_CLIENT_SECRET and
# IDENTITY_ADMIN_USER_ID. The client needs admin, and ledger:hold if there are holds.
# Running it again within 24 hours does nothing twice.
set -euo pipefail

[ $# -ge 2 ] || { echo "Usage: $0 BACKUP_TIME LOG_FILE..." >&2; exit 2; }
since=$1
shift
: "${IDENTITY_URL:?}" "${IDENTITY_CLIENT_ID:?}" "${IDENTITY_CLIENT_SECRET:?}" "${IDENTITY_ADMIN_USER_ID:?}"

# A log collector may put its own text before a line.
changes=$(awk 1 "$@" | jq --raw-input --null-input --raw-output --arg since "$since" '
  def seconds:
    (capture("^(?<t>.{19})(?<f>\\.[0-9]+)?(Z|(?<s>[+-])(?<h>..):(?<m>..))$") // error("\(.) is not a time such as 2026-03-01T04:00:00Z"))
    | (.t + "Z" | fromdate) + ("0" + .f | tonumber) - ((.s // "+") + "1" | ltrimstr("+") | tonumber) * ((.h // 0 | tonumber) * 3600 + (.m // 0 | tonumber) * 60);
  ($since | seconds) as $from
  | [inputs | select(contains("admin-user-changed")) | .[index("{"):] | fromjson? | select(.msg == "admin-user-changed" and (.time | seconds) >= $from)]
  | unique_by([(.time | seconds), .userId])[] | [.time, .operation, .userId, .parameters.undoSince // ""] | @tsv')
[ -n "$changes" ] || { echo "The logs show no change since $since."; exit 0; }

failed=0
while read -r time operation user undo_since; do
  case $operation in
    block-user) method=POST path=/block ;;
    unblock-user) method=POST path=/unblock ;;
    reopen-user) method=POST path=/reopen ;;
    unlock-user) method=POST path=/unlock ;;
    change-phone) echo "$operation $user: the logs hold no numbers, so move this account again by hand" >&2; failed=1; continue ;;
    reset-security) method=POST path=/security/reset ;;
    hold-user) method=POST path=/hold ;;
    release-hold) method=POST path=/hold/release ;;
    archive-user) method=DELETE path='?mode=archive' ;;
    erase-user) method=DELETE path='?mode=erase' ;;
    *) echo "$operation $user: this script does not know the operation" >&2; failed=1; continue ;;
  esac
  token=$(curl --silent --show-error --fail --user "$IDENTITY_CLIENT_ID:$IDENTITY_CLIENT_SECRET" \
    "$IDENTITY_URL/oauth/token" --data grant_type=client_credentials | jq --raw-output .access_token)
  key=$(openssl dgst -sha256 -r <<<"$since $time $operation $user" | cut -c1-32)
  body=$(jq --null-input --arg since "$undo_since" '{reason: "Repeated after a restore", undoSince: $since} | del(.undoSince | select(. == ""))')
  status=$(curl --silent --show-error --output /dev/null --write-out '%{http_code}' --request "$method" \
    "$IDENTITY_URL/api/admin/v1/users/$user$path" --data "$body" \
    --header "Authorization: Bearer $token" --header "X-Admin-User-Id: $IDENTITY_ADMIN_USER_ID" --header "Idempotency-Key: $key")
  case $status in
    200) echo "$operation $user: done" ;;
    404) echo "$operation $user: not in the backup" ;;
    # A later change may depend on this one, as an unblock does on its block.
    *) echo "$operation $user: the service answered $status; run this again" >&2; exit 1 ;;
  esac
done <<<"$changes"
exit $failed
