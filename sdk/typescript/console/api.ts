import type { components } from "../src/schema.js";

export type Schemas = components["schemas"];
export type Query = Partial<Record<string, string>>;
type Values = Record<string, string | number | null | undefined>;

export interface Page<Item> {
  items: Item[];
  nextCursor?: string | null;
}

/** The console's own path, after any that a proxy has put in front. */
export const BASE = new URL("..", import.meta.url).pathname.slice(0, -1);

/** Unlike a cookie, this reaches no other port, and no other site can make the browser send it. */
export const TOKEN = "pin-staff-token";

export const SESSION_ENDED = "session-ended";

export class Refusal extends Error {
  constructor(message: string, readonly status = 0, readonly code = "") {
    super(message);
  }

  /** Whether it may be gone at the next try. */
  get passes() {
    return this.status === 0 || this.status >= 429;
  }
}

async function call(url: string, method: string, form?: object, more: Record<string, string> = {}): Promise<Blob> {
  const lost = (): never => {
    throw new Refusal("The service does not answer, so it is not known whether this was done. It is safe to retry.");
  };
  const headers = { Authorization: `Bearer ${localStorage.getItem(TOKEN) ?? ""}`, "Accept-Language": "en", ...more };
  const response = await fetch(url, { method, headers, body: form && JSON.stringify(form) }).catch(lost);
  const body = await response.blob().catch(lost);
  if (response.ok) return body;
  if (!body.type.includes("json")) lost();
  const { detail, code, errors = {} } = JSON.parse(await body.text()) as Schemas["Problem"];
  const fields = Object.entries(errors).map(([name, messages]) => `${name}: ${messages.join(", ")}`);
  const ended = response.status === 401 && !url.startsWith(BASE);
  if (ended) dispatchEvent(new Event(SESSION_ENDED));
  throw new Refusal(ended ? "Your session has ended, so this was not done. Sign in again." : fields.join("; ") || detail,
    response.status, code);
}

const parse = async <Answer>(body: Promise<Blob>) => JSON.parse((await (await body).text()) || "null") as Answer;

const given = (values: Values) =>
  Object.entries(values).flatMap(([name, value]): [string, string][] => (value ? [[name, String(value)]] : []));

export const queryString = (values: Values) => "?" + new URLSearchParams(given(values)).toString();

export const href = (path: string, values: Values = {}) => BASE + path + queryString(values).replace(/\?$/, "");

const admin = (path: string) => BASE.replace(/console$/, "api/admin/v1") + path;

export const getFile = (path: string, reason: string) =>
  call(admin(path), "GET", undefined, { "X-Admin-Reason": encodeURIComponent(reason) });

export const get = <Answer>(path: string, query: Values = {}) => parse<Answer>(call(admin(path) + queryString(query), "GET"));

export const post = <Answer>(path: string, form: object, key = "") =>
  parse<Answer>(call(admin(path), "POST", form, { "Idempotency-Key": key }));

export const remove = (path: string, form: object, key = "") => call(admin(path), "DELETE", form, { "Idempotency-Key": key });

/** Calls one of the console's own routes, which need no session. */
export const own = <Answer>(path: string, form?: object) => parse<Answer>(call(`${BASE}/api${path}`, form ? "POST" : "GET", form));

export const search = (form: Query, limit: number) =>
  post<Page<Schemas["Match"]>>("/ledger/search", { ...Object.fromEntries(given(form)), limit });

export async function everyItem<Item>(pageAt: (cursor?: string) => Promise<Page<Item>>): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await pageAt(cursor);
    items.push(...page.items);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return items;
}

/** crypto.randomUUID is missing where an inside address has no TLS. */
export const newKey = () => [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
