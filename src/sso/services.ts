import {
  configurationService,
  defineService,
  handlerOf,
  hasCode,
  type Clock,
  type Service,
  type ServiceHandler,
  type Services,
} from "../base/index.ts";
import { affiliateNamed, credentialsOf, findAffiliate, folded, putSettings, settingsOf } from "./affiliates.ts";
import { secretsIn } from "./secret-names.ts";
import { issueTicket, redeemTicket, type Redemption } from "./tickets.ts";
import type { Vault } from "./vault.ts";

type Settings = ReadonlyMap<string, string>;

/** Who compiled code is, where BizTalk would have the host's service account. */
export const serviceAccount = "waybill";

export const settingsWrite = defineService<{ application: string; values: Settings }, void>("write of SSO settings");
export const credentialsLookup = defineService<string, readonly string[]>("lookup of SSO credentials");
export const ticketIssue = defineService<void, string>("new SSO ticket");
export const ticketRedemption = defineService<Redemption, readonly string[]>("redemption of an SSO ticket");

/** `handedOut` hears of each password that code is given. */
export function ssoHandlers(vault: Vault, clock: Clock, handedOut: (secret: string) => void): ServiceHandler[] {
  const noted = (credentials: readonly string[]): readonly string[] => {
    credentials.slice(1).forEach(handedOut);
    return credentials;
  };
  return [
    handlerOf(configurationService, async (application) => {
      const affiliate = await findAffiliate(vault, application);
      if (affiliate?.type !== "configuration" || !affiliate.enabled) return undefined;
      const settings = await settingsOf(vault, affiliate);
      for (const [name, value] of settings) secretsIn(name, value).forEach(handedOut);
      return settings;
    }),
    handlerOf(settingsWrite, ({ application, values }) =>
      vault.change((writing) => putSettings(writing, application, values)),
    ),
    handlerOf(credentialsLookup, async (application) =>
      noted(await credentialsOf(vault, await affiliateNamed(vault, application), serviceAccount)),
    ),
    handlerOf(ticketIssue, () => issueTicket(vault, serviceAccount, clock.now())),
    handlerOf(ticketRedemption, async (redemption) => noted(await redeemTicket(vault, redemption, clock.now()))),
  ];
}

// Helpers read a setting for each message, and often for each record of it.
const freshMs = 1_000;

/** Lays the store's settings over those of waybill.yaml, which also serve where there is no store. */
export class ConfiguredServices implements Services {
  readonly #services: Services;
  readonly #clock: Clock;
  readonly #declared = new Map<string, Settings>();
  readonly #recent = new Map<string, { readonly at: number; readonly settings: Settings | undefined }>();

  constructor(services: Services, clock: Clock) {
    this.#services = services;
    this.#clock = clock;
  }

  declare(application: string, settings: Settings): void {
    this.#declared.set(folded(application), settings);
  }

  call<Request, Answer>(service: Service<Request, Answer>, request: Request): Answer {
    if (service.name === configurationService.name) return this.#settingsOf(request as string) as Answer;
    if (service.name === settingsWrite.name) this.#recent.clear();
    return this.#services.call(service, request);
  }

  #settingsOf(application: string): Settings | undefined {
    const key = folded(application);
    const now = this.#clock.now();
    const recent = this.#recent.get(key);
    if (recent && now - recent.at < freshMs) return recent.settings;
    const layers = [this.#declared.get(key), this.#stored(application)].filter((layer) => layer !== undefined);
    if (layers.length === 0) return undefined;
    const settings = new Map(layers.flatMap((layer) => [...layer]));
    this.#recent.set(key, { at: now, settings });
    return settings;
  }

  #stored(application: string): Settings | undefined {
    try {
      return this.#services.call(configurationService, application);
    } catch (error) {
      if (hasCode(error, "service.unavailable")) return undefined;
      throw error;
    }
  }
}
