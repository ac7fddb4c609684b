import type { Access } from "./access.js";
import { nonceAskedFor, type Credentials } from "./credentials.js";
import { isProblem, signedOut } from "./errors.js";
import type { Session } from "./session.js";
import type { Send } from "./transport.js";

/** What a gateway asks for. The service's own routes name neither field. */
export interface Demand {
  level?: string;
  /** How many seconds old the proof may be. */
  maxAge?: number;
}

export type OnStepUp = (demand: Demand) => Promise<boolean>;

/** Attaches the token. It repeats a refused request once after a refresh, and once after a step-up. */
export function withToken(send: Send, session: Session, credentials: Credentials, onStepUp?: OnStepUp): Send {
  return async (request) => {
    let { userId } = session.state;
    const attempt = (access: Access) => {
      // Another tab may have signed someone else in, and this request is not theirs.
      if ((userId ??= access.userId) !== access.userId) throw signedOut();
      return credentials.attach(send, access)(request);
    };

    const access = await session.current();
    let response = await attempt(access);
    const tokenRefused = response.status === 401 && !nonceAskedFor(response) && !(await demandOf(response));
    if (tokenRefused) response = await attempt(await session.current(access));
    const demand = await demandOf(response);
    return demand && (await onStepUp?.(demand)) ? attempt(await session.current()) : response;
  };
}

async function demandOf(response: Response): Promise<Demand | undefined> {
  if (response.status !== 401 && response.status !== 403) return undefined;
  const challenge = response.headers.get("WWW-Authenticate") ?? "";
  if (challenge.includes("insufficient_user_authentication")) {
    const maxAge = /max_age="?(\d+)/.exec(challenge)?.[1];
    return { level: /acr_values="([^"]*)"/.exec(challenge)?.[1], maxAge: maxAge ? Number(maxAge) : undefined };
  }
  // The service sends no challenge, and CORS may hide a gateway's.
  const body: unknown = await response.clone().json().catch(() => undefined);
  return isProblem(body) && body.code === "IDENTITY_REAUTHENTICATION_REQUIRED" ? {} : undefined;
}
