// Advisory locks are shared with every program in the database. 1463900482 is "WAYB", and `begin_batch` uses it too.
const waybill = 1_463_900_482;

/** Every batch holds this lock shared, so its holder runs between batches. */
export const excludeBatchesSql = `SELECT pg_advisory_xact_lock(${waybill}, 0)`;
export const shareWithBatchesSql = `SELECT pg_advisory_xact_lock_shared(${waybill}, 0)`;
