import type { JWTPayload } from "jose";
import type { components } from "../schema.js";
import { GatewayError, SpendError } from "./errors.js";
import { describe, type Body, type MachineToken, type Service } from "./service.js";

type Schemas = components["schemas"];

/** The one thing that an approval is for. An amount is compared as text, so "250" is not "250.00". */
export type Act = Schemas["AuthorizationDetails"][number];

/** What a person has approved, and how. */
export interface Approval {
  id: string;
  userId: string;
  /** The client that asked. */
  clientId: string;
  details: Act;
  method: Schemas["SignInMethod"];
  /** For how many seconds the account had had that factor. */
  factorAge: number;
  /** For how many seconds the device had been trusted. */
  deviceTrustAge: number;
}

/** What you are about to do. Take `userId` and `details` from your own order. Copied from the approval, they would check nothing. */
export interface Spending {
  approvalId: string;
  userId: string;
  details: Act;
  /** Names that order, in up to 255 printable ASCII characters without spaces. Two orders must never share one. */
  idempotencyKey: string;
}

/** The leave to do the act, once. */
export interface Spent extends Approval {
  at: Date;
  /** An earlier try with this key has spent it. Its answer may have been lost, so ask your books whether the act is done. */
  replayed: boolean;
}

export interface ApprovalClaims {
  approval_id?: string;
  client_id: string;
  authorization_details?: Act[];
  method: Approval["method"];
  factor_age: number;
  device_trust_age: number;
}

export function approvalOf(claims: ApprovalClaims & JWTPayload): Approval {
  const { approval_id: id, sub: userId, client_id: clientId, authorization_details: acts, method } = claims;
  const details = acts?.length === 1 ? acts[0] : undefined;
  if (!id || !userId || !details) throw new GatewayError("invalid", "it must name a user, an approval and one act");
  return { id, userId, clientId, details, method, factorAge: claims.factor_age, deviceTrustAge: claims.device_trust_age };
}

/** Any other answer, even a 401 or a 403, leaves open what an earlier try has done. */
const finalCodes: Schemas["Problem"]["code"][] = [
  "IDENTITY_APPROVAL_SPENT",
  "IDENTITY_APPROVAL_MISMATCH",
  "IDENTITY_APPROVAL_CLOSED",
  "IDEMPOTENCY_KEY_REUSED",
  "NOT_FOUND",
  "ValidationError",
];

const fits = (shape: RegExp, text: unknown) => typeof text === "string" && shape.test(text);
const invalid = (why: string) => new SpendError(why, "ValidationError");

/** Has a machine token apart from the feed's, so that a gateway which never spends needs no such scope. */
export class Spender {
  private machine?: MachineToken;

  constructor(
    private readonly service: Service,
    private readonly now: () => number,
    private readonly newToken: () => Promise<MachineToken>,
  ) {}

  async spend(spending: Spending): Promise<Spent> {
    if (!fits(/^[0-9a-f]{64}$/i, spending.approvalId)) throw invalid("approvalId must be 64 hexadecimal digits");
    if (!spending.userId) throw invalid("userId is required");
    if (!fits(/^[!-~]{1,255}$/, spending.idempotencyKey)) {
      throw invalid("idempotencyKey must be 1 to 255 printable ASCII characters, without spaces");
    }
    try {
      let answer = await this.send(spending);
      if (answer.response.status === 401) {
        this.machine = undefined; // its key may have been dropped
        answer = await this.send(spending);
      }
      return spentOf(answer.response, answer.text);
    } catch (error) {
      throw error instanceof SpendError ? error : new SpendError(describe(error));
    }
  }

  private async send({ approvalId, userId, details, idempotencyKey }: Spending) {
    if (!this.machine || this.now() >= this.machine.renewAt) this.machine = await this.newToken();
    return this.service.send(`/api/internal/v1/approvals/${approvalId}/spend`, {
      method: "POST",
      headers: { ...this.machine.headers, "Content-Type": "application/json", "Idempotency-Key": idempotencyKey },
      body: JSON.stringify({ userId, authorizationDetails: [details] }),
    });
  }
}

function spentOf({ status, headers }: Response, text: string): Spent {
  if (status !== 200) {
    const { code, detail, errors } = JSON.parse(text) as Schemas["Problem"];
    if (!finalCodes.includes(code)) throw new Error(`the answer is ${status}`);
    throw new SpendError(errors ? JSON.stringify(errors) : detail, code);
  }
  const body = JSON.parse(text) as Body<"spendApproval">;
  const { id, userId, clientId, method, factorAge, deviceTrustAge } = body;
  const details = Array.isArray(body.authorizationDetails) ? body.authorizationDetails[0] : undefined;
  if (!details) throw new Error("the answer is not a spent approval"); // a proxy's own 200 must not move money
  const replayed = headers.get("Idempotent-Replayed") === "true";
  return { id, userId, clientId, details, method, factorAge, deviceTrustAge, at: new Date(body.spentAt), replayed };
}
