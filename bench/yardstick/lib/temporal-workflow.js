import { condition, defineSignal, proxyLocalActivities, setHandler } from "@temporalio/workflow";

const { deliver } = proxyLocalActivities({ startToCloseTimeout: "30 seconds" });

export async function order(body) {
  let approved = false;
  setHandler(defineSignal("approval"), () => void (approved = true));
  await deliver("/approval-requests", body);
  await condition(() => approved);
  await deliver("/confirmations", body);
}
