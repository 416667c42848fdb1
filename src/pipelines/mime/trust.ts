import type { X509Certificate } from "node:crypto";
import { fromBER } from "asn1js";
import { CertificateRevocationList } from "pkijs";
import { WaybillError } from "../../base/index.ts";
import { structureOf } from "./cms.ts";
import type { Credentials } from "./credentials.ts";

const longestChain = 8;

/** Throws unless the signer is trusted, or was issued by an authority that is, perhaps through those it sent along. */
export async function requireTrusted(
  signer: X509Certificate,
  trusted: readonly X509Certificate[],
  sent: readonly X509Certificate[],
  credentials: Credentials,
): Promise<void> {
  const chain = [signer];
  for (let last = signer; !trusted.some(({ raw }) => raw.equals(last.raw));) {
    const issued = last;
    const issuer = [...trusted, ...sent].find(
      (one) => one.ca && !chain.includes(one) && issued.checkIssued(one) && issued.verify(one.publicKey),
    );
    if (!issuer || chain.length === longestChain) {
      const hint = `If you trust it, add it or its authority to "trustedCertificates", then resume the message.`;
      throw new WaybillError("smime.untrusted", { message: `The signer ${nameOf(signer)} is not trusted.`, hint });
    }
    chain.push((last = issuer));
  }
  await requireInForce(chain, credentials);
}

/** Throws if any of the certificates has expired or been revoked. */
export async function requireInForce(
  certificates: readonly X509Certificate[],
  credentials: Credentials,
): Promise<void> {
  const lists = await credentials.revocationLists(
    (der) => new CertificateRevocationList({ schema: fromBER(new Uint8Array(der), { maxNodes: der.length }).result }),
  );
  const now = Date.now();
  for (const certificate of certificates) {
    const { validFrom, validTo } = certificate;
    const isRevoked = lists.some((list) => list.isCertificateRevoked(structureOf(certificate)));
    if (!isRevoked && now >= Date.parse(validFrom) && now <= Date.parse(validTo)) continue;
    const fault = isRevoked ? "has been revoked" : `is valid only from ${validFrom} to ${validTo}`;
    const message = `The certificate ${nameOf(certificate)} ${fault}.`;
    throw new WaybillError("smime.not-in-force", { message, hint: "Have its owner renew it." });
  }
}

function nameOf({ subject, fingerprint }: X509Certificate): string {
  return `"${(subject ?? "").replaceAll("\n", ", ").slice(0, 200)}" (${fingerprint})`;
}
