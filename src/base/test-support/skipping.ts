/** Whether to skip a suite for what the machine lacks, which is said aloud. CI skips nothing, so there the suite fails. */
export function skips(suite: string, whyNot: string | false | undefined): boolean {
  if (!whyNot || process.env.CI === "true") return false;
  console.warn(`Skipping "${suite}": ${whyNot}.`);
  return true;
}
