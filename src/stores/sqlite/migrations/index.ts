import { messageBox } from "./001-message-box.ts";
import { administration } from "./002-administration.ts";
import { ssoAndParties } from "./003-sso-and-parties.ts";
import { policies } from "./004-policies.ts";
import { tracking } from "./005-tracking.ts";
import { bam } from "./006-bam.ts";

/** A released migration never changes. */
export const migrations: readonly string[] = [messageBox, administration, ssoAndParties, policies, tracking, bam];
