export { z } from "zod";
export type * from "./adapter.ts";
export type { BindingOptions } from "./binding-options.ts";
export { defineAdapter } from "./definition.ts";
export type * from "./definition.ts";
export { field } from "./fields.ts";
export { SendFailure } from "./send-failure.ts";
export { receiveChecks, sendChecks, type ReceiveRig, type SendRig } from "./conformance/checks.ts";
export { TestNode } from "./conformance/test-node.ts";
