import { WaybillError } from "../base/index.ts";
import type { Jobs } from "../workers/index.ts";

/** Users' code may put a password in an exception, whose text is stored as the reason for a suspension. */
export function discreetPool(pool: Jobs, shown: (text: string) => string): Jobs {
  return {
    warmUp: () => pool.warmUp(),
    async run(job) {
      const take: typeof job.take = (documents) =>
        job.take(
          documents.map((one) =>
            one.error ? { ...one, error: { ...one.error, message: shown(one.error.message) } } : one,
          ),
        );
      try {
        const result = await pool.run({ ...job, take });
        return result && "reason" in result ? { ...result, reason: shown(result.reason) } : result;
      } catch (error) {
        if (!(error instanceof WaybillError) || shown(error.message) === error.message) throw error;
        throw new WaybillError(error.code, { message: shown(error.message), hint: error.hint, blame: error.blame });
      }
    },
  };
}
