// DBOS Transact: workflows started directly (no queue), two steps, and send/recv for the approval.
export const workloads = ["process"];
export const server = "postgres";
export const count = 2000;

export async function main({ store, front }) {
  const { DBOS } = await import("@dbos-inc/dbos-sdk");
  const order = DBOS.registerWorkflow(
    async (body) => {
      await DBOS.runStep(() => front.deliver("/approval-requests", body), { name: "request" });
      if (await DBOS.recv("approval", 3600))
        await DBOS.runStep(() => front.deliver("/confirmations", body), { name: "confirm" });
    },
    { name: "order" },
  );
  // No OTLP and no admin server; without a key at launch there is no Conductor connection.
  DBOS.setConfig({
    name: "yardstick",
    applicationVersion: "1",
    systemDatabaseUrl: store,
    systemDatabasePoolSize: 20,
    enableOTLP: false,
    tracingEnabled: false,
    runAdminServer: false,
    logLevel: "error",
  });
  await DBOS.launch();
  await front.serve({
    "/orders": ({ id }, body) => DBOS.startWorkflow(order, { workflowID: id })(body),
    "/approvals": ({ id, approved }) => DBOS.send(id, approved === "true", "approval"),
  });
}
