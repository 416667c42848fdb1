// Builds dist/ as tsdown.config.ts says. The tsdown command would warn each time that Node.js 20 is old.
import { build } from "tsdown";

await build({ logLevel: "error" });
