import { STATUS_CODES, type IncomingMessage, type ServerResponse } from "node:http";
import { DPoPError, GatewayError } from "./errors.js";
import { OWN_APP, scopesIn, type Gateway, type Identity } from "./gateway.js";
import { schemeOf } from "./request.js";

/** What a route asks of a token. */
export interface Requirement {
  level?: "aal1" | "aal2";
  /** How many seconds old the proof may be. With a level, it is 24 hours unless you say. */
  maxAge?: number;
  /** One that the token must hold, or several, separated by spaces. */
  scope?: string;
  /** Lets the tokens of `OWN_APP`, which have no scope, do without it. */
  orOwnApp?: boolean;
}

/** The shape that Express and Connect take. `next` is called only for a request that may pass. */
export type Middleware = (request: IncomingMessage, response: ServerResponse, next: () => void) => Promise<void>;

const DEFAULT_MAX_AGE = 24 * 60 * 60;

const identities = new WeakMap<IncomingMessage, Identity>();

/** Returns who sent a request. It throws on a route that has no guard. */
export function identityOf(request: IncomingMessage): Identity {
  const identity = identities.get(request);
  if (!identity) throw new TypeError("gateway: this request has not passed a guard");
  return identity;
}

/**
 * Answers 401 for a bad token or DPoP proof, 503 while the gateway is not in sync, and as RFC 9470 says for a token that falls short.
 * With a requirement, even an empty one, it answers 403 for a device that is on probation. A token that lacks the scope gets 403 too.
 */
export function guard(gateway: Gateway, requirement?: Requirement): Middleware {
  const { level, maxAge: given = 0, scope = "", orOwnApp = false } = requirement ?? {};
  const maxAge = level && given === 0 ? DEFAULT_MAX_AGE : given;
  let challenge = 'error="insufficient_user_authentication", error_description="A stronger or more recent sign-in is required"';
  if (level) challenge += `, acr_values="${level}"`;
  if (maxAge) challenge += `, max_age="${maxAge}"`;

  return async (request, response, next) => {
    const scheme = schemeOf(request);
    let identity: Identity;
    try {
      identity = await gateway.verifyRequest(request);
    } catch (error) {
      if (error instanceof GatewayError && error.reason === "stale") refuse(response, 503, "UNAVAILABLE", { "Retry-After": "1" });
      else refuse(response, 401, "UNAUTHORIZED", error instanceof DPoPError ? error.headers : { "WWW-Authenticate": scheme });
      return;
    }
    const needed = orOwnApp && identity.clientId === OWN_APP ? [] : scopesIn(scope);
    if (needed.some((one) => !identity.scopes.includes(one))) {
      refuse(response, 403, "FORBIDDEN", { "WWW-Authenticate": `${scheme} error="insufficient_scope", scope="${scope}"` });
      return;
    }
    const tooWeak = level && level !== "aal1" && level !== identity.level;
    if (tooWeak || (maxAge && gateway.now() - identity.signedInAt.getTime() > 1000 * maxAge)) {
      refuse(response, 401, "IDENTITY_REAUTHENTICATION_REQUIRED", { "WWW-Authenticate": `${scheme} ${challenge}` });
      return;
    }
    if (requirement && identity.probation) {
      refuse(response, 403, "IDENTITY_ON_PROBATION", {});
      return;
    }
    identities.set(request, identity);
    replaceHeaders(request, identity);
    next();
  };
}

/** Node has three views of the headers, and a proxy may forward any. CGI-style upstreams read X_User_Id as the same header. */
function replaceHeaders(request: IncomingMessage, { userId, sessionId, clientId, scopes, probation }: Identity): void {
  const ours = Object.entries({
    "X-User-Id": userId,
    "X-Session-Id": sessionId,
    "X-Client-Id": clientId,
    "X-Scope": scopes.join(" "),
    "X-Probation": String(probation),
  });
  const isOurs = (name = "") => ours.some(([own]) => own.toLowerCase() === name.toLowerCase().replaceAll("_", "-"));
  const replaced = <Value>(view: Record<string, Value>, wrap: (value: string) => Value) =>
    Object.fromEntries([
      ...Object.entries(view).filter(([name]) => !isOurs(name)),
      ...ours.map(([name, value]) => [name.toLowerCase(), wrap(value)] as const),
    ]);
  request.headers = replaced(request.headers, (value) => value);
  request.headersDistinct = replaced(request.headersDistinct, (value) => [value]);
  request.rawHeaders = [...request.rawHeaders.filter((_, i, raw) => !isOurs(raw[i - (i % 2)])), ...ours.flat()];
}

function refuse(response: ServerResponse, status: number, code: string, headers: Record<string, string>): void {
  response.writeHead(status, { ...headers, "Content-Type": "application/problem+json" });
  response.end(JSON.stringify({ title: STATUS_CODES[status], status, code }));
}
