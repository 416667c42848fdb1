import { WaybillError, type Clock, type NewId } from "../base/index.ts";
import type { Store } from "../messagebox/index.ts";
import { AuditTrail } from "./audit-trail.ts";
import { Credentials, sessionMs, type Identity, type Issued } from "./credentials.ts";
import { LoginLimit } from "./login-limit.ts";
import { Users } from "./users.ts";

/** Who may use a store, and what they have done with it. */
export class Access {
  readonly users: Users;
  readonly credentials: Credentials;
  readonly trail: AuditTrail;
  readonly #limit: LoginLimit;
  #checking: Promise<unknown> = Promise.resolve();

  constructor({ store: { database }, clock, newId }: { store: Store; clock: Clock; newId: NewId }) {
    this.users = new Users(database, clock);
    this.credentials = new Credentials(database, clock);
    this.trail = new AuditTrail(database, newId);
    this.#limit = new LoginLimit(database, clock);
  }

  /** Gives the same error for a wrong name as for a wrong password. */
  async checkPassword(name: string, password: string, address: string | undefined): Promise<Identity> {
    await this.#limit.admit(name, address);
    // One at a time: a hash takes one of the four threads that also do the node's file work.
    const checked = this.#checking.then(() => this.users.prove(name, password));
    this.#checking = checked.catch(() => {});
    const { isKnown, identity } = await checked;
    if (identity) {
      await this.#limit.forgive(name, address);
      return identity;
    }
    // An unknown name may be a password in the wrong field.
    const actor = { name: isKnown ? name : "(unknown)", role: null, via: "password", address } as const;
    await this.trail.record(actor, "session.login", "refused");
    throw new WaybillError("access.wrong-password", { message: "The name or the password is wrong." });
  }

  /** It also ends the user's sessions, and lets one who was locked out try again. */
  async setPassword(name: string, password: string): Promise<void> {
    await this.users.setPassword(name, password);
    await this.#limit.forgive(name);
  }

  /** Rights and the audit trail go by names, so an identity provider may not give out one of ours. */
  async isOwnName(name: string): Promise<boolean> {
    const known = [...(await this.users.list()), ...(await this.credentials.tokens())];
    return known.some((one) => one.name === name.trim().toLowerCase());
  }

  async beginSession(identity: Identity, address: string, detail?: Record<string, unknown>): Promise<Issued> {
    await this.trail.record({ ...identity, address }, "session.login", "done", detail);
    return this.credentials.issue("session", identity, sessionMs);
  }

  async endSession(secret: string, address: string): Promise<void> {
    const caller = await this.credentials.take("session", secret);
    if (caller) await this.trail.record({ ...caller, address }, "session.logout", "done");
  }
}
