import type { components } from "../schema.js";
import type { Tokens } from "./access.js";
import { steady } from "./clock.js";
import { Credentials, type Shown } from "./credentials.js";
import type { Authenticator, Device, WebAuthnJSON } from "./device.js";
import { hasCode, isProblem, unwrap } from "./errors.js";
import { withToken, type OnStepUp } from "./fetch.js";
import { Session, type State } from "./session.js";
import { connect, wholeAnswers, type Api, type Send } from "./transport.js";

type Schemas = components["schemas"];

export interface ClientOptions {
  /** The service's base URL. */
  url: string;
  device: Device;
  /** The base URLs of your own services. `fetch` gives the token to these and to `url`, and refuses any other. */
  apis?: string[];
  /** Binds the tokens to the device's key (RFC 9449), so that a copy of them is useless. */
  dpop?: boolean;
  /** "en" or "ru", for messages and SMS texts. */
  language?: string;
  /** Asks the person for a proof, calls `stepUp`, and says whether to repeat the request that needed it. */
  onStepUp?: OnStepUp;
  fetch?: Send;
  /** The clock, in milliseconds. */
  now?: () => number;
}

interface SmsCode { signInConfirmationRequestId: string; confirmationCode: string }
type FirstFactor = SmsCode | { pinCode: string } | { password: string };
type SecondFactor = { totpCode: string } | { recoveryCode: string };

export type SignInProof = FirstFactor & { phoneNumber: string; firstName?: string; referrerUrl?: string };
export type StepUpProof = FirstFactor | SecondFactor | "passkey";
export type Approval = Schemas["Approval"];
export type ApprovalProof = { pinCode: string } | { password: string } | { totpCode: string } | "passkey";
export interface SignedIn { status: "signed-in"; nextAction?: Schemas["NextAction"] }
/** Under strong sign-in. `confirm` may be called again after a wrong code. */
export interface NeedsSecondFactor { status: "needs-second-factor"; confirm: (proof: SecondFactor) => Promise<SignedIn> }

/** Signs a person in, keeps them signed in, and calls APIs as them. Make one for each page or app. */
export class IdentityClient {
  /** The service's routes, typed from its contract and called with the token. */
  readonly api: Api;
  // These lead to tokens, so they are hidden from whatever prints the client.
  readonly #session: Session;
  readonly #credentials: Credentials;
  readonly #showing: (shown: Shown) => Api;
  readonly #device: Device;
  readonly #send: Send;
  readonly #trusted: string[];

  constructor(options: ClientOptions) {
    const { url, device, apis = [], dpop = false, language, onStepUp, now = () => Date.now() } = options;
    const send: Send = options.fetch ?? ((request) => fetch(request));
    const signer = dpop ? device.signer : () => Promise.resolve(undefined);
    if (!signer) throw new TypeError("`dpop` needs a device that was made with a `signer`");
    this.#device = device;
    this.#credentials = new Credentials(signer, now);
    this.#showing = (shown) => connect(url, device, language, this.#credentials.attach(wholeAnswers(send), shown));
    this.#session = new Session(this.#showing, this.#credentials, device, steady(now));
    this.#send = withToken(send, this.#session, this.#credentials, onStepUp);
    this.#trusted = [url, ...apis].map((base) => new Request(base.replace(/\/?$/, "/")).url);
    this.api = connect(url, device, language, withToken(wholeAnswers(send), this.#session, this.#credentials, onStepUp));
  }

  get state(): State {
    return this.#session.state;
  }

  /** Calls the listener at each change of `state`, until the returned function is called. */
  readonly subscribe = (listener: (state: State) => void): (() => void) => {
    this.#session.listeners.add(listener);
    return () => void this.#session.listeners.delete(listener);
  };

  /** Finds out at start-up whether someone is signed in. If it throws, the state stays unknown: call it again. */
  async restore(): Promise<State> {
    await this.#session.current().catch((error: unknown) => {
      if (!hasCode(error, "SIGNED_OUT")) throw error;
    });
    return this.state;
  }

  /** The standard fetch, with the token. It throws SIGNED_OUT if there is no session. */
  readonly fetch = async (input: string | URL | Request, init?: RequestInit): Promise<Response> => {
    const request = new Request(input, init);
    if (!this.#trusted.some((base) => request.url.startsWith(base))) throw new TypeError("The URL is under none of `apis`");
    return this.#send(request);
  };

  /** A live access token, for what cannot use `fetch`, such as a WebSocket. It throws for a bound one. */
  async accessToken(): Promise<string> {
    const { token, signer } = await this.#session.current();
    // Shown alone, it would be refused, and recorded as a thief's copy.
    if (signer) throw new TypeError("A bound token is useless without a DPoP proof, so use `fetch`");
    return token;
  }

  /** Sends an SMS code, for signing in or stepping up. */
  async requestCode(phoneNumber: string): Promise<Schemas["CodeTicket"]> {
    const { deviceToken } = await this.#device.load();
    const api = await this.#anonymous();
    return unwrap(api.POST("/api/investors/auth/request-sign-in", { body: { phoneNumber, deviceToken } }));
  }

  /** Signs in by SMS code, PIN or password. */
  async signIn(proof: SignInProof): Promise<SignedIn | NeedsSecondFactor> {
    let secondFactorToken = "";
    const tokens = await this.#session.signIn(async (api, deviceToken) => {
      const answer = await api.POST("/api/investors/auth/confirm-sign-in", { body: { ...proof, deviceToken } });
      secondFactorToken = (isProblem(answer.error) ? answer.error.secondFactorToken : undefined) ?? "";
      return secondFactorToken ? undefined : unwrap(answer);
    });
    if (tokens) return signedIn(tokens);
    const confirm = (second: SecondFactor) =>
      this.#session.signIn((api, deviceToken) =>
        unwrap(api.POST("/api/investors/auth/confirm-second-factor", { body: { ...second, secondFactorToken, deviceToken } })),
      );
    return { status: "needs-second-factor", confirm: (second) => confirm(second).then(signedIn) };
  }

  /** With `autofill`, it waits for the person to pick a passkey in a field that has autocomplete="username webauthn". */
  async signInWithPasskey({ autofill = false } = {}): Promise<SignedIn> {
    const credential = await (autofill ? this.#awaitAutofill() : this.#usePasskey());
    return signedIn(
      await this.#session.signIn((api, deviceToken) =>
        unwrap(api.POST("/api/investors/auth/passkey", { body: { credential, deviceToken } })),
      ),
    );
  }

  async addPasskey(name?: string): Promise<Schemas["Passkey"]> {
    const { publicKey } = await unwrap(this.api.POST("/api/investors/me/passkeys/options"));
    const credential = await this.#authenticator().create(publicKey);
    return unwrap(this.api.POST("/api/investors/me/passkeys", { body: { credential, name } }));
  }

  renamePasskey(passkeyId: string, name: string): Promise<Schemas["Passkey"]> {
    return unwrap(this.api.PATCH("/api/investors/me/passkeys/{passkeyId}", { params: { path: { passkeyId } }, body: { name } }));
  }

  /** Proves again who the person is. Later requests carry a token that says so. */
  async stepUp(proof: StepUpProof): Promise<void> {
    const body = proof === "passkey" ? { credential: await this.#usePasskey() } : proof;
    await this.#session.adoptStepUp(await unwrap(this.api.POST("/api/v1/auth/step-up", { body })));
  }

  /** Those that wait for the person's answer, the oldest first. */
  async approvals(): Promise<Approval[]> {
    return (await unwrap(this.api.GET("/api/investors/me/approvals"))).items;
  }

  /** Takes a proof of one of the approval's `methods`. Show its `clientName`, `authorizationDetails` and `bindingMessage` first. */
  async approve({ id, passkeyOptions }: Approval, proof: ApprovalProof): Promise<void> {
    const sign = () => {
      if (!passkeyOptions) throw new TypeError("The approval's `methods` have no passkey");
      return this.#authenticator().get(passkeyOptions.publicKey as WebAuthnJSON);
    };
    const body = proof === "passkey" ? { credential: await sign() } : proof;
    await unwrap(this.api.POST("/api/investors/me/approvals/{id}", { params: { path: { id } }, body }));
  }

  /** `unasked` is "I did not ask for this". It stops that client's requests to the person for an hour, and tells the staff. */
  async decline({ id }: Pick<Approval, "id">, { unasked = false } = {}): Promise<void> {
    const query = { unasked: unasked ? "true" : "false" } as const;
    await unwrap(this.api.DELETE("/api/investors/me/approvals/{id}", { params: { path: { id }, query } }));
  }

  /** Signs every tab out, even if it throws. The service is then told once it can be reached. */
  signOut(): Promise<void> {
    return this.#session.signOut();
  }

  /** Ends every device's session. If it throws, that may not have happened. */
  async signOutEverywhere(): Promise<void> {
    // It refreshes first. With a token that has expired unnoticed, sign-out would end this device only.
    const access = await this.#session.current(await this.#session.current());
    await unwrap(this.#showing(access).POST("/api/v1/auth/sign-out", { body: { allDevices: true } }));
    await this.signOut();
  }

  // A bound device token counts only with its key, so even a request for a code has a DPoP proof.
  async #anonymous(): Promise<Api> {
    return this.#showing({ signer: await this.#credentials.signer() });
  }

  // A challenge lasts five minutes, and a page may be open for longer. A new request ends the one before.
  async #awaitAutofill(): Promise<WebAuthnJSON> {
    for (;;) {
      let timer: ReturnType<typeof setTimeout> | undefined;
      const stale = new Promise<undefined>((resolve) => (timer = setTimeout(() => resolve(undefined), 4 * 60_000)));
      const credential = await Promise.race([this.#usePasskey(true), stale]).finally(() => clearTimeout(timer));
      if (credential) return credential;
    }
  }

  async #usePasskey(autofill = false): Promise<WebAuthnJSON> {
    const api = await this.#anonymous();
    const { publicKey } = await unwrap(api.POST("/api/investors/auth/passkey/options"));
    return this.#authenticator().get(publicKey, { autofill });
  }

  #authenticator(): Authenticator {
    if (!this.#device.passkeys) throw new TypeError("The device was made without `passkeys`");
    return this.#device.passkeys;
  }
}

const signedIn = (tokens?: Tokens): SignedIn => ({ status: "signed-in", nextAction: tokens?.nextAction });
