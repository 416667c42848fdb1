// Temporal's development server on a SQLite file, with eager workflow start, local activities and a signal.
import { fileURLToPath } from "node:url";

export const workloads = ["process"];
export const server = "temporal";
export const count = 500;

export async function main({ store, front }) {
  const { Client, WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError } = await import("@temporalio/client");
  const { DefaultLogger, NativeConnection, Runtime, Worker } = await import("@temporalio/worker");
  Runtime.install({ logger: new DefaultLogger("ERROR"), shutdownSignals: [] });
  const connection = await NativeConnection.connect({ address: store });
  const worker = await Worker.create({
    connection,
    taskQueue: "orders",
    workflowsPath: fileURLToPath(new URL("../lib/temporal-workflow.js", import.meta.url)),
    activities: { deliver: front.deliver },
    maxCachedWorkflows: 5000,
    maxConcurrentWorkflowTaskExecutions: 200,
    maxConcurrentLocalActivityExecutions: 200,
  });
  void worker.run();
  const { workflow } = new Client({ connection });
  const ignore = (repeat) => (error) => {
    if (!(error instanceof repeat)) throw error;
  };
  await front.serve({
    "/orders": ({ id }, body) =>
      workflow
        .start("order", {
          workflowId: id,
          taskQueue: "orders",
          args: [body],
          requestEagerStart: true,
          workflowIdReusePolicy: "REJECT_DUPLICATE",
        })
        .catch(ignore(WorkflowExecutionAlreadyStartedError)),
    "/approvals": ({ id }) => workflow.getHandle(id).signal("approval").catch(ignore(WorkflowNotFoundError)),
  });
}
