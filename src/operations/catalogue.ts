import { accessOperations } from "./access/access-operations.ts";
import { partyOperations } from "./access/party-operations.ts";
import { secretOperations } from "./access/secret-operations.ts";
import { ssoOperations } from "./access/sso-operations.ts";
import { drawingOperations } from "./artifacts/drawing-operations.ts";
import { showFlow } from "./artifacts/flow-operations.ts";
import { mapOperations } from "./artifacts/map-operations.ts";
import { policyOperations } from "./artifacts/policy-operations.ts";
import { showRules } from "./artifacts/readable-policy.ts";
import { bamEventOperations } from "./bam/bam-event-operations.ts";
import { bamFileOperations } from "./bam/bam-file-operations.ts";
import { bamReportOperations } from "./bam/bam-report-operations.ts";
import { bamSettingOperations } from "./bam/bam-setting-operations.ts";
import { applicationOperations } from "./deployments/application-operations.ts";
import { bindingOperations } from "./deployments/binding-operations.ts";
import { deploymentOperations } from "./deployments/deployment-operations.ts";
import { resourceOperations } from "./deployments/resource-operations.ts";
import { stateOperations } from "./deployments/state-operations.ts";
import { explainRouting } from "./messages/explain-routing.ts";
import { instanceOperations } from "./messages/instance-operations.ts";
import { messageOperations } from "./messages/message-operations.ts";
import { orchestrationOperations } from "./messages/orchestration-operations.ts";
import { repairMessage } from "./messages/repair.ts";
import { searchOperations } from "./messages/search-operations.ts";
import { alertOperations } from "./monitoring/alert-operations.ts";
import { overviewOperations } from "./monitoring/overview-operations.ts";
import type { InputOf, OutputOf } from "./operation.ts";
import { verifyStore } from "./store/verify.ts";

/** Every operation that the API serves, a line for each area. */
export const operations = [
  ...accessOperations,
  ...overviewOperations,
  ...alertOperations,
  ...applicationOperations,
  ...stateOperations,
  ...deploymentOperations,
  ...bindingOperations,
  ...resourceOperations,
  ...instanceOperations,
  ...orchestrationOperations,
  ...searchOperations,
  ...messageOperations,
  explainRouting,
  repairMessage,
  showFlow,
  ...drawingOperations,
  ...mapOperations,
  ...policyOperations,
  showRules,
  ...partyOperations,
  ...secretOperations,
  ...ssoOperations,
  ...bamReportOperations,
  ...bamEventOperations,
  ...bamSettingOperations,
  ...bamFileOperations,
  verifyStore,
];

/** The input and output of each route, for clients. */
export type Calls = {
  [O in (typeof operations)[number] as O["route"]]: { input: InputOf<O>; output: OutputOf<O> };
};
