import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";

export const shortestPassword = 12;

type Cost = readonly [log2N: number, r: number, p: number];

// One of the settings that OWASP gives for scrypt. It takes 32 MB.
const cost: Cost = [15, 8, 3];

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString("base64url");
  return ["scrypt", ...cost, salt, (await derive(password, salt, cost)).toString("base64url")].join("$");
}

/** With nothing stored it takes as long, so that the time does not tell which users exist. */
export async function isPassword(password: string, stored: string | undefined): Promise<boolean> {
  if (stored === undefined) return hashPassword(password).then(() => false);
  const [, log2N, r, p, salt, key] = stored.split("$");
  const derived = await derive(password, salt!, [Number(log2N), Number(r), Number(p)]);
  return timingSafeEqual(derived, Buffer.from(key!, "base64url"));
}

function derive(password: string, salt: string, [log2N, r, p]: Cost): Promise<Buffer> {
  const N = 2 ** log2N;
  return new Promise((resolve, reject) =>
    // Keyboards spell the same accented letter in different ways.
    scrypt(password.normalize("NFKC"), salt, 32, { N, r, p, maxmem: 256 * N * r }, (error, key) =>
      error ? reject(error) : resolve(key),
    ),
  );
}
