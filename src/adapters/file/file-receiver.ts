import type { ReceiveEndpoint, ReceiveServices } from "../adapter.ts";
import { FolderPoller, type PollingRules } from "../folders/polling.ts";
import { makeFolder, reachableFolder } from "./disk.ts";
import { LocalFolder } from "./local-folder.ts";

export function fileReceiver(
  folder: string,
  address: string,
  rulesFor: (services: ReceiveServices) => PollingRules,
): ReceiveEndpoint {
  let made = false;
  return {
    transportType: "FILE",
    address,
    polls: true,
    async receive(services) {
      const path = reachableFolder(services.baseFolder, folder);
      // A folder that vanishes later is a fault to report. Making it again would hide a share that has gone.
      if (!made) await makeFolder(path);
      made = true;
      services.ready();
      await new FolderPoller(new LocalFolder(path), services, rulesFor(services)).run();
    },
  };
}
