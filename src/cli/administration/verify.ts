import { counted, MiB } from "../../base/index.ts";
import { verifyStore, type Verification } from "../../operations/index.ts";
import { call } from "../call.ts";
import type { TargetOptions } from "../store-option.ts";
import { print } from "../terminal.ts";

export async function verify(options: TargetOptions & { readonly json?: boolean }): Promise<void> {
  const verification = await call(options, verifyStore, {});
  await print(options.json ? `${JSON.stringify(verification, undefined, 2)}\n` : describe(verification));
  if (verification.discrepancies.length > 0) process.exitCode = 1;
}

function describe({ opened, closed, held, trackingEvents, storeBytes, discrepancies }: Verification): string {
  const states = Object.entries({ ended: closed, ...held }).map(([state, count]) => counted(count, state, state));
  return [
    `${counted(opened, "delivery", "deliveries")}: ${states.join(", ")}.`,
    `The store takes ${(storeBytes / MiB).toFixed(1)} MB, with ${counted(trackingEvents, "tracking event")}.`,
    ...(discrepancies.length > 0
      ? discrepancies.map((one) => `Discrepancy: ${one}`)
      : ["Every message is accounted for."]),
    "",
  ].join("\n");
}
