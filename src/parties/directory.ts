import { combined, organizationName, type Party } from "./party.ts";

const certificate = "certificate";

export interface Clash {
  /** Such as `WindowsUser "acme"`. */
  readonly alias: string;
  readonly parties: readonly [earlier: string, later: string];
}

export interface RoleOperation {
  readonly role: string;
  readonly portType: string;
  readonly operation: string;
}

export const aliasKey = (qualifier: string, value: string): string => `${qualifier}\n${value}`.toLowerCase();

export function aliasesOf({ name, aliases, certificates }: Party): [qualifier: string, values: string[]][] {
  return [[organizationName, [name]], ...Object.entries(aliases), [certificate, certificates]];
}

/** Parties by their aliases and certificates, in any letter case. */
export class Directory {
  readonly parties: readonly Party[];
  /** An alias that two parties have identifies neither. */
  readonly clashes: Clash[] = [];
  readonly #byAlias = new Map<string, Party | undefined>();
  readonly #byName = new Map<string, Party>();

  constructor(sources: Iterable<Party>) {
    for (const party of sources) {
      const earlier = this.named(party.name);
      this.#byName.set(party.name.toLowerCase(), earlier ? combined(earlier, party) : party);
    }
    this.parties = [...this.#byName.values()];
    const owners = new Map<string, Party>();
    for (const party of this.parties) {
      for (const [qualifier, values] of aliasesOf(party)) {
        for (const value of values) {
          const key = aliasKey(qualifier, value);
          const owner = owners.get(key) ?? party;
          if (owner !== party)
            this.clashes.push({ alias: `${qualifier} "${value}"`, parties: [owner.name, party.name] });
          owners.set(key, owner);
          this.#byAlias.set(key, owner === party ? party : undefined);
        }
      }
    }
  }

  named(name: string): Party | undefined {
    return this.#byName.get(name.toLowerCase());
  }

  withAlias(qualifier: string, value: string | undefined): Party | undefined {
    return value === undefined ? undefined : this.#byAlias.get(aliasKey(qualifier, value));
  }

  withCertificate(thumbprint: string | undefined): Party | undefined {
    return this.withAlias(certificate, thumbprint);
  }
}

export function enlistedPort({ roles }: Party, { role, portType, operation }: RoleOperation): string | undefined {
  const ports = Object.hasOwn(roles, role) ? roles[role] : undefined;
  if (typeof ports !== "object") return ports;
  const key = [`${portType}.${operation}`, operation].find((one) => Object.hasOwn(ports, one));
  return key && ports[key];
}
