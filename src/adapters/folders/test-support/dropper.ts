import * as fs from "node:fs";
import { join } from "node:path";
import { until } from "../../conformance/test-node.ts";

/** Moves a file in whole, and resolves once it has been taken. */
export function dropper(folder) {
  let count = 0;
  return async (content) => {
    const name = `order-${count++}.xml`;
    fs.writeFileSync(join(folder, "arriving.tmp"), content);
    fs.renameSync(join(folder, "arriving.tmp"), join(folder, name));
    await until(() => !fs.readdirSync(folder).some((each) => each.startsWith(name)));
  };
}
