export interface Table {
  readonly name: string;
  readonly key: readonly string[];
  readonly columns: readonly string[];
  /** Fewer where rows are large, which bounds the memory of a copy. */
  readonly rowsPerPage: number;
  /** Selects the rows that are worth copying. */
  readonly whereSql?: string;
}

function table(name: string, key: string, others: string, rowsPerPage = 250): Table {
  return { name, key: key.split(" "), columns: `${key} ${others}`.trim().split(" "), rowsPerPage };
}

/** The columns that both stores have. A table comes after those that it refers to. */
export const tables: readonly Table[] = [
  table("deployments", "version", "hash note at manifest", 32),
  table("bundles", "hash", "stored_at"),
  table("bundle_files", "hash path", "bytes", 8),
  table("sessions", "id", "node hosts opened closed"),
  {
    ...table("messages", "id", "kept header bytes", 64),
    // The rest only await a sweep.
    whereSql: "(kept OR (SELECT 1 FROM deliveries WHERE message_id = id LIMIT 1) IS NOT NULL)",
  },
  table("deliveries", "message_id ordinal", "queue owner due_at key lane position interruptions progress cause reason"),
  table("lanes", "id", "queue owner wake_at tail pending"),
  table("keys", "key", "target expires_at"),
  table("subscriptions", "key lane", ""),
  table("bodies", "id", "session"),
  table("chunks", "body_id ordinal", "bytes", 4),
  table("body_references", "body_id message_id", ""),
  table("tracking", "message_id at serial", "kind service detail"),
  table("alerts", "name", "state"),
  table("incidents", "id", "alert kind subject summary items raised_at cleared_at told unique_as"),
  table("users", "name", "role party password stamp created_at"),
  table("credentials", "hash", "kind name role party via stamp created_at expires_at used_at"),
  table("audit", "id", "actor role via address operation outcome detail"),
  table("vault_key", "only_row", "key_id"),
  table("vault", "kind owner name", "key_id sealed"),
  table("parties", "name", "definition"),
  table("party_tenures", "claim party since", "until"),
  table(
    "bam_instances",
    "activity id",
    "parent begun_at ended continues unsettled completed_at modified_at data continued messages",
  ),
  table("bam_links", "activity id type name data", "long_data at", 32),
  table("bam_settings", "name", "value"),
  table("policies", "kind name version", "digest deployed published_at published_by definition", 8),
];
