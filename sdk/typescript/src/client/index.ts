export { browserDevice } from "./browser.js";
export type { Approval, ApprovalProof } from "./client.js";
export { IdentityClient, type ClientOptions, type NeedsSecondFactor, type SignedIn, type SignInProof, type StepUpProof } from "./client.js";
export type { Authenticator, Device, News, Saved, Signer } from "./device.js";
export { IdentityError, unwrap, type ErrorCode } from "./errors.js";
export type { Demand } from "./fetch.js";
export { nativeDevice, type Keychain, type NativeOptions } from "./native.js";
export type { State } from "./session.js";
export type { components, operations, paths } from "../schema.js";
