// What the tests need of `identity dev`, whose env file test/process/sdk_test.go puts into the environment.
import assert from "node:assert/strict";
import { randomInt, randomUUID, sign } from "node:crypto";
import { IdentityClient, nativeDevice, type ClientOptions, type Saved } from "@pin/identity";
import { newKey } from "./proofs.js";

const setting = (name: string) => process.env[`IDENTITY_${name}`] ?? assert.fail("run these with `go test ./test/process -run TypeScript`");

export const service = { url: setting("URL"), clientId: setting("CLIENT_ID"), clientSecret: setting("CLIENT_SECRET") };

export async function admin(method: string, path: string): Promise<unknown> {
  const form = new URLSearchParams({ grant_type: "client_credentials", client_id: service.clientId, client_secret: service.clientSecret });
  const granted = (await (await fetch(`${service.url}/oauth/token`, { method: "POST", body: form })).json()) as { access_token: string };
  const acting = { Authorization: `Bearer ${granted.access_token}`, "X-Admin-User-Id": setting("ADMIN_USER_ID") };
  const answer = await fetch(`${service.url}/api/admin/v1${path}`, { method, headers: { ...acting, "Idempotency-Key": randomUUID() } });
  assert.equal(answer.status, 200);
  return answer.json();
}

/** What the network does to a request. */
export type Fault = (request: Request) => Promise<Response>;

export const offline: Fault = () => Promise.reject(new TypeError("fetch failed"));

export const answerLost: Fault = async (request) => {
  await (await fetch(request)).text();
  return offline(request);
};

/** A phone with the app on it. Its keychain outlives `restart`. */
export class Phone {
  clock = 0; // far from the service's, as a real one may be
  keychain: string | null = null;
  locked = false;
  /** The key in its hardware. */
  key = newKey();
  keyLocked = false;
  /** Each of the next requests meets one. */
  faults: Fault[] = [];
  /** The last part of each request's path. */
  calls: string[] = [];
  userId = "";
  app: IdentityClient;

  constructor(
    readonly options: Partial<ClientOptions> = {},
    readonly phoneNumber = `+7916${randomInt(1_000_000, 10_000_000)}`,
  ) {
    this.app = this.restart();
  }

  static async signedIn(options?: Partial<ClientOptions>, phoneNumber?: string): Promise<Phone> {
    const phone = new Phone(options, phoneNumber);
    await phone.app.signIn({ phoneNumber: phone.phoneNumber, ...(await phone.smsCode()) });
    phone.userId = phone.app.state.userId ?? assert.fail("not signed in");
    phone.calls = [];
    return phone;
  }

  restart(): IdentityClient {
    const unlock = () => (this.locked ? Promise.reject(new Error("locked")) : Promise.resolve());
    const keychain = {
      getItemAsync: () => unlock().then(() => this.keychain),
      setItemAsync: async (_: string, value: string) => {
        await unlock();
        this.keychain = value;
      },
    };
    const send = (request: Request) => {
      this.calls.push(request.url.replace(/.*\//, ""));
      return (this.faults.shift() ?? fetch)(request);
    };
    const openKey = () => (this.keyLocked ? Promise.reject(new Error("key locked")) : Promise.resolve(this.key));
    const signer = async () => ({
      jwk: (await openKey()).publicKey.export({ format: "jwk" }),
      sign: async (data: Uint8Array) => sign("sha256", data, { key: (await openKey()).privateKey, dsaEncoding: "ieee-p1363" }),
    });
    const device = nativeDevice({ platform: "ios", keychain, signer });
    this.app = new IdentityClient({ url: service.url, device, now: () => this.clock, fetch: send, ...this.options });
    return this.app;
  }

  get saved(): Saved {
    return JSON.parse(this.keychain ?? "{}") as Saved;
  }

  async smsCode(phoneNumber = this.phoneNumber) {
    const { signInConfirmationRequestId } = await this.app.requestCode(phoneNumber);
    const sms = await fetch(`${service.url}/dev/sms?phoneNumber=${phoneNumber}`);
    return { signInConfirmationRequestId, confirmationCode: ((await sms.json()) as { code: string }).code };
  }

  /** The service's own view: each session's status, or why it was revoked. */
  async sessions(): Promise<string[]> {
    const { items } = (await admin("GET", `/users/${this.userId}/sessions`)) as { items: { status: string; revokedReason?: string }[] };
    return items.map(({ status, revokedReason }) => revokedReason ?? status).sort();
  }
}
