export * from "./deployment.ts";
export { idWithin, listInstances, type Instance, type InstanceFilter } from "./instances.ts";
export * from "./interventions.ts";
export * from "./manifest.ts";
export { messageBody, messageDetails, type MessageDetails } from "./message-details.ts";
export * from "./store-transfer.ts";
export * from "./verify.ts";
