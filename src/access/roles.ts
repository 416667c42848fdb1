export const roleNames = ["administrator", "operator", "reader", "partner"] as const;

export type Role = (typeof roleNames)[number];

/** Who may call an operation. */
export const audiences = {
  /** Configuration, users, secrets, and the bodies and properties of messages. */
  administrators: ["administrator"],
  /** Starting, stopping, resuming and terminating. */
  operators: ["administrator", "operator"],
  /** Looking, at anything but bodies and properties. */
  staff: ["administrator", "operator", "reader"],
  /** Partners too. The operation must show a partner only what belongs to `caller.party`. */
  everyone: roleNames,
} as const satisfies Record<string, readonly Role[]>;

export interface Grant {
  readonly role: Role;
  /** The party that a partner belongs to. Null for every other role. */
  readonly party: string | null;
}

/** How a caller is known: `local` is a command that opened the store itself. */
export const proofs = ["local", "password", "oidc", "link", "token"] as const;

/** Who is calling, once that has been proved. */
export interface Caller extends Grant {
  readonly name: string;
  readonly via: (typeof proofs)[number];
  /** The network address that the call came from. */
  readonly address?: string | undefined;
}

/** Whether the caller may see the content of any message: bodies, properties, variables and correlation values. */
export function seesContent({ role }: Caller): boolean {
  return role === "administrator";
}
