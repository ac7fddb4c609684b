export type { Act, Approval, Spending, Spent } from "./approvals.js";
export { DPoPError, GatewayError, SpendError } from "./errors.js";
export { Gateway, OWN_APP, type GatewayConfig, type Identity } from "./gateway.js";
export { guard, identityOf, type Middleware, type Requirement } from "./middleware.js";
