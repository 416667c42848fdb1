export * from "./access.ts";
export { auditOutcomes } from "./audit-trail.ts";
export { linkMs, type Identity, type Issued } from "./credentials.ts";
export { guessesPerAddress, guessesPerName, guessWindowMs } from "./login-limit.ts";
export * from "./oidc.ts";
export { shortestPassword } from "./passwords.ts";
export * from "./roles.ts";
export { detachFromParties } from "./users.ts";
