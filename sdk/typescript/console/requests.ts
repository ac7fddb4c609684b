import { attempt, changeForm, handle } from "./actions.js";
import { get, href, post, Refusal, type Page, type Query, type Schemas } from "./api.js";
import { callerOf } from "./caller.js";
import { reachWords, sourceOf } from "./denials.js";
import { card, count, fill, foreign, h, list, note, tableOf, tag, type Child } from "./dom.js";
import { effectsTable, ownerOf, settingWords, titleOf, type Account } from "./effects.js";
import { staffFindings } from "./findings.js";
import { isMe, may } from "./session.js";
import { DAY, lengthWords, timeTag, zoned } from "./time.js";
import { personOf, refusalWords, userLink } from "./values.js";

type Request = Schemas["Request"];

const statusTag = ({ status }: Request) => tag(status === "Done" ? "good" : status === "Incomplete" ? "bad" : status, status);

const linkTo = (r: Request): Child =>
  may("supervise") || isMe(r.askedBy) ? h("a", { href: href(`/requests/${r.id}`) }, titleOf(r.steps)) : titleOf(r.steps);

const conflictTag = ({ accounts }: Request) => accounts.some((a) => a.conflicts) && [" ", tag("bad", "Conflicts with another")];

/** Those of one account, for its page. */
export const openRequests = (requests: Request[]) => requests.length > 0 && card("Requests that are open", list(requests.map((r) => [
  statusTag(r), " ", linkTo(r), r.phoneNumber && ` (${r.phoneNumber})`, ", asked by ", personOf(r.askedBy), " at ",
  timeTag(r.askedAt), ": ", foreign(r.reason), conflictTag(r),
])));

async function listOf(): Promise<Child> {
  const { items } = await get<Page<Request>>("/requests");
  const concerns = ({ denial, accounts: [first, ...more] }: Request): Child =>
    denial ? sourceOf(denial) : more.length ? count(more.length + 1, "account") : userLink(first?.userId ?? null);
  const rows = items.map((r) => [
    timeTag(r.askedAt), linkTo(r), concerns(r), [statusTag(r), conflictTag(r)], personOf(r.askedBy), foreign(r.reason),
  ]);
  return [h("h1", {}, "Requests"), may("supervise") && await staffFindings(),
    card(may("supervise") ? "Everyone’s, those that wait first" : "Yours, those that wait first",
      rows.length ? tableOf([zoned("Asked"), "For", "Concerns", "Status", "By", "Reason"], rows) : note("There are none."))];
}

function resultOf({ steps }: Request, { result }: Account): Child {
  if (!result) return note("Not yet");
  const { refusal, undone, remaining, revokedSessionsCount, status, notDone = [] } = result;
  const why = refusal === "IDENTITY_ACCOUNT_CHANGED" ? "the account was changed or blocked meanwhile" : refusalWords(refusal ?? "");
  const made = steps.filter((step) => !notDone.includes(step));
  return [
    !refusal ? tag("good", "Done")
      : tag("bad", remaining ? `Not finished: ${remaining.map(settingWords).join(", ")}` : `Not done: ${why}`),
    refusal && steps.length > 1 && ` Done: ${titleOf(made) || "nothing"}. Not done: ${titleOf(notDone)}.`,
    undone && ` Undid ${undone.map(settingWords).join(", ")}.`,
    revokedSessionsCount > 0 && ` Ended ${count(revokedSessionsCount, "session")}.`, status === "Blocked" && " The account is blocked.",
    steps.includes("download") && !refusal && " For a day, the asker can download it from the account’s page.",
  ];
}

function progressOf(r: Request): Child {
  const { accounts, status } = r;
  const good = accounts.filter(({ result }) => result && !result.refusal), open = accounts.filter(({ result }) => !result);
  return card("Result",
    h("p", { id: "progress", role: "status" },
      status === "Running" && h("progress", { max: accounts.length, value: accounts.length - open.length }),
      ` Done for ${good.length} of ${count(accounts.length, "account")}.`),
    tableOf(["Account", "Result"], [...accounts.filter((a) => !good.includes(a)), ...good].map((a) => [ownerOf(a), resultOf(r, a)])));
}

function factsOf(r: Request): Child {
  const facts: Record<string, Child> = {
    "Asked by": [personOf(r.askedBy), ", ", timeTag(r.askedAt)], Reason: foreign(r.reason), "New number": r.phoneNumber,
    Source: r.denial && sourceOf(r.denial), For: r.denial && lengthWords(r.denial.seconds),
    Expires: r.status === "Waiting" && timeTag(r.expiresAt),
    [r.status === "Declined" ? "Declined by" : "Approved by"]: r.decidedBy && r.decidedAt &&
      [personOf(r.decidedBy), ", ", timeTag(r.decidedAt)],
    Note: foreign(r.note),
  };
  return card(zoned("Request"), h("dl", {}, Object.entries(facts).map(([name, fact]) => fact && [h("dt", {}, name), h("dd", {}, fact)])));
}

async function decisionOn(r: Request, show: () => Promise<void>): Promise<Child> {
  const decide = (verb: string, form: object) =>
    post<Request>(`/requests/${r.id}/${verb}`, form).then(() => show(), async (error: unknown) => {
      if (error instanceof Refusal && error.status === 409) await show();
      throw error;
    });
  const mine = isMe(r.askedBy), mustFail = !r.denial && r.accounts.every(({ effect }) => effect?.notDone?.length === r.steps.length);
  const decline = changeForm("decline", mine ? "Take it back" : "Decline", (reason) => decide("decline", { reason }));
  decline.querySelector("button")?.classList.remove("primary");
  return card(r.denial ? "Whom it keeps out" : count(r.accounts.length, "account"),
    r.reach ? h("p", {}, reachWords(r.reach)) : await effectsTable(r.steps, r.accounts, r.askedAt),
    mustFail ? note("As things stand, it would do nothing.") : mine ? note("It waits for a supervisor other than you.")
      : h("p", {}, h("button", { id: "approve", class: "primary", onclick: handle(() => decide("approve", { seen: r.seen })) },
        "Approve exactly this")),
    (mine || mustFail) && h("button", { onclick: handle(() => show()) }, "Look again"), decline);
}

export async function body(_: Query, id: string) {
  if (!id) return listOf();
  const page = h("div"), withdraw = (reason: string) => post(`/requests/${id}/decline`, { reason }).then(() => show());
  async function show() {
    const r = await get<Request>(`/requests/${id}`), wasRefused = r.status === "Declined" || r.status === "Expired";
    const allowsDownload = r.action === "download" && Date.now() - Date.parse(r.decidedAt ?? "") < DAY;
    fill(page, h("h1", {}, titleOf(r.steps), " ", statusTag(r)), factsOf(r), callerOf(r),
      r.status === "Waiting" ? await decisionOn(r, show) : r.denial ? null
        : wasRefused ? card(count(r.accounts.length, "account"), tableOf(["Account"], r.accounts.map((a) => [ownerOf(a)])))
        : [progressOf(r), allowsDownload && card("Withdraw the approval", changeForm("withdraw", "Withdraw", withdraw))]);
    if (r.status === "Running") setTimeout(() => attempt(show), 1000);
  }
  await show();
  return page;
}
