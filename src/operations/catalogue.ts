import { accessOperations } from "./access-operations.ts";
import { alertOperations } from "./alert-operations.ts";
import { applicationOperations } from "./application-operations.ts";
import { bamEventOperations } from "./bam-event-operations.ts";
import { bamFileOperations } from "./bam-file-operations.ts";
import { bamReportOperations } from "./bam-report-operations.ts";
import { bamSettingOperations } from "./bam-setting-operations.ts";
import { bindingOperations } from "./binding-operations.ts";
import { deploymentOperations } from "./deployment-operations.ts";
import { drawingOperations } from "./drawing-operations.ts";
import { explainRouting } from "./explain-routing.ts";
import { showFlow } from "./flow-operations.ts";
import { instanceOperations } from "./instance-operations.ts";
import { mapOperations } from "./map-operations.ts";
import { messageOperations } from "./message-operations.ts";
import type { InputOf, OutputOf } from "./operation.ts";
import { orchestrationOperations } from "./orchestration-operations.ts";
import { overviewOperations } from "./overview-operations.ts";
import { policyOperations } from "./policy-operations.ts";
import { showRules } from "./readable-policy.ts";
import { repairMessage } from "./repair.ts";
import { partyOperations } from "./party-operations.ts";
import { resourceOperations } from "./resource-operations.ts";
import { searchOperations } from "./search-operations.ts";
import { secretOperations } from "./secret-operations.ts";
import { ssoOperations } from "./sso-operations.ts";
import { stateOperations } from "./state-operations.ts";
import { verifyStore } from "./verify.ts";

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
