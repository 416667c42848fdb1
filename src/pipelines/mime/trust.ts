import type { X509Certificate } from "node:crypto";
import { fromBER } from "asn1js";
import { CertificateRevocationList } from "pkijs";
import { WaybillError } from "../../base/index.ts";
import { oids, structureOf } from "./cms.ts";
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

/** Throws if any of a partner's certificates has expired or been revoked, or may have been. */
export async function requireInForce(
  certificates: readonly X509Certificate[],
  credentials: Credentials,
): Promise<void> {
  requireInDate(certificates);
  const lists = await credentials.revocationLists(
    (der) => new CertificateRevocationList({ schema: fromBER(new Uint8Array(der), { maxNodes: der.length }).result }),
  );
  if (lists) for (const certificate of certificates) requireNotRevoked(certificate, lists);
}

export function requireInDate(certificates: readonly X509Certificate[]): void {
  const now = Date.now();
  for (const certificate of certificates) {
    const { validFrom, validTo } = certificate;
    if (now < Date.parse(validFrom) || now > Date.parse(validTo))
      throw notInForce(certificate, `is valid only from ${validFrom} to ${validTo}`);
  }
}

/** A certificate that says where its issuer publishes revocations needs a list of that issuer's that has not lapsed. */
function requireNotRevoked(certificate: X509Certificate, lists: readonly CertificateRevocationList[]): void {
  const structure = structureOf(certificate);
  const own = lists.filter(({ issuer }) => issuer.isEqual(structure.issuer));
  if (own.some((list) => list.isCertificateRevoked(structure))) throw notInForce(certificate, "has been revoked");
  const isRevocable = structure.extensions?.some(({ extnID }) => extnID === oids.crlDistributionPoints);
  if (!isRevocable || certificate.subject === certificate.issuer) return;
  if (own.some(({ nextUpdate }) => !nextUpdate || nextUpdate.value.getTime() >= Date.now())) return;
  throw new WaybillError("smime.revocation-unknown", {
    message: `The certificate ${nameOf(certificate)} may have been revoked, as there is no current list from its issuer.`,
    hint: 'Keep that list in a file under "revocationLists", or turn "checkRevocation" off. Then resume the message.',
  });
}

function notInForce(certificate: X509Certificate, fault: string): WaybillError {
  const message = `The certificate ${nameOf(certificate)} ${fault}.`;
  return new WaybillError("smime.not-in-force", { message, hint: "Have its owner renew it." });
}

function nameOf({ subject, fingerprint }: X509Certificate): string {
  return `"${(subject ?? "").replaceAll("\n", ", ").slice(0, 200)}" (${fingerprint})`;
}
