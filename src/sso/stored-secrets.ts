import { silentLogger } from "../base/index.ts";
import { affiliateSecrets } from "./affiliates.ts";
import { DiscreetLogger } from "./discreet-logger.ts";
import { namedSecretTexts } from "./named-secrets.ts";
import { masked, secretsInEnvironment } from "./secret-names.ts";
import type { Reading } from "./vault.ts";

/** Gives texts without the passwords that the store or the environment holds, nor any in a connection string or a URL. */
export async function withoutStoredSecrets(vault: Reading): Promise<(text: string) => string> {
  const { hide, shown } = new DiscreetLogger(silentLogger);
  [...(await namedSecretTexts(vault)), ...(await affiliateSecrets(vault))].forEach(hide);
  secretsInEnvironment(process.env).forEach(hide);
  return (text) => masked("", shown(text));
}
