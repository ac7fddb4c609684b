import type { components } from "../schema.js";

type Problem = components["schemas"]["Problem"];

/** The service's codes, and the client's own two. NO_ANSWER includes an answer that is not the service's, such as a proxy's page. */
export type ErrorCode = Problem["code"] | "NO_ANSWER" | "SIGNED_OUT";

/** A refusal or a failure. Branch on `code`, and show `message`. It holds no token, so it is safe to log. */
export class IdentityError extends Error {
  override readonly name = "IdentityError";
  /** For ValidationError, the messages by field. */
  readonly errors?: Problem["errors"];
  /** For IDENTITY_ON_PROBATION, until when it lasts and which step-ups would end it. */
  readonly probation?: Problem["probation"];
  readonly traceId?: string;
  /** Seconds to wait before trying again. */
  readonly retryAfter?: number;

  constructor(
    readonly code: ErrorCode,
    message: string,
    { errors, probation, traceId, retryAfter }: Pick<IdentityError, "errors" | "probation" | "traceId" | "retryAfter"> = {},
  ) {
    super(message);
    this.errors = errors;
    this.probation = probation;
    this.traceId = traceId;
    this.retryAfter = retryAfter;
  }
}

export const signedOut = () => new IdentityError("SIGNED_OUT", "The session has ended.");

export const hasCode = (error: unknown, code: ErrorCode): error is IdentityError => error instanceof IdentityError && error.code === code;

export const isProblem = (body: unknown): body is Partial<Problem> & Pick<Problem, "code"> =>
  typeof body === "object" && body !== null && "code" in body && typeof body.code === "string";

interface Answer { data?: unknown; error?: unknown; response: Response }

/** Returns the body of a call to `api`, or throws an IdentityError. */
export async function unwrap<A extends Answer>(call: A | Promise<A>): Promise<Extract<A, { data: unknown }>["data"]> {
  const { data, error, response } = await call;
  if (response.ok) return data;
  const retryAfter = Number(response.headers.get("Retry-After")) || undefined;
  throw isProblem(error)
    ? new IdentityError(error.code, error.detail ?? error.code, { ...error, retryAfter })
    : new IdentityError("NO_ANSWER", `The service is out of reach (HTTP ${response.status}).`, { retryAfter });
}
