// A folder imports from its own row or those above it, through the other folder's index.ts, and never in a cycle.
const rows = [
  ["base"],
  ["xml", "dotnet"],
  ["messages", "schemas", "databases"],
  ["maps", "rules", "pipelines"],
  ["orchestrations"],
  ["messagebox"],
  ["adapters", "sso", "parties", "access", "tracking", "bam"],
  ["applications", "stores"],
  ["workers", "ports", "instances"],
  ["hosts", "operations", "comparison"],
  ["api", "cli", "testing"],
];
const inAnyOf = (folders) => `^src/(${folders.join("|")})/`;

module.exports = {
  forbidden: [
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
    {
      name: "folder-has-a-row",
      severity: "error",
      from: { path: "^src/[^/]+/", pathNot: inAnyOf(rows.flat()) },
      to: {},
    },
    {
      name: "through-the-index",
      severity: "error",
      from: { path: "^src/([^/]+)/" },
      to: { path: "^src/[^/]+/", pathNot: ["^src/$1/", "^src/[^/]+/index\\.ts$"] },
    },
    ...rows.slice(0, -1).map((row, index) => ({
      name: `row-${index}-imports-upwards`,
      severity: "error",
      from: { path: inAnyOf(row) },
      to: { path: inAnyOf(rows.slice(index + 1).flat()) },
    })),
    {
      name: "no-development-packages",
      severity: "error",
      from: { path: "^src/" },
      to: { dependencyTypes: ["npm-dev"], dependencyTypesNot: ["type-only"] },
    },
  ],
  options: {
    tsPreCompilationDeps: "specify",
    doNotFollow: { path: "node_modules" },
    exclude: { path: "\\.test\\.ts$|/test-support/" },
  },
};
