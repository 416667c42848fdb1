export { derive, describe, together } from "./derived-messages.ts";
export { guidOf, traceparentKey } from "./port-properties.ts";
export { atHome, pipelineRun, type PortServices } from "./port-services.ts";
export type { LocationStatus } from "./receive-location.ts";
export { Replies } from "./replies.ts";
export { compileRoutes, queuesOf } from "./routes.ts";
export { RunningPorts } from "./running-ports.ts";
export { strayConsumer } from "./strays.ts";
