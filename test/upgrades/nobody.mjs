// Loaded before Waybill, so that a store that it writes names neither this machine nor its user.
import { syncBuiltinESMExports } from "node:module";
import os from "node:os";

const user = os.userInfo();
os.hostname = () => "example";
os.userInfo = () => ({ ...user, username: "operator" });
syncBuiltinESMExports();
