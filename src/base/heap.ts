import { setFlagsFromString } from "node:v8";

/** Suits V8's collector to a process through which messages pass. Garbage may reach `percent` of what is in use. */
export function tuneCollector(percent: number): void {
  // On a machine with much memory, V8 allows three times what is in use.
  setFlagsFromString(`--heap-growing-percent=${percent}`);
  // V8 takes work in flight for long-lived and makes its like old from birth, which keeps all that it points to alive.
  setFlagsFromString("--no-allocation-site-pretenuring");
}
