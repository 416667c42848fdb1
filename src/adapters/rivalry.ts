import type { SettingProblem, Source } from "./definition.ts";
import { compareMasks } from "./folders/masks.ts";

/** What is wrong, if anything, with enabling a location on `source` beside the location named `otherName`. */
export function rivalry(source: Source, other: Source, otherName: string): SettingProblem | undefined {
  if (source.place !== other.place) return undefined;
  switch (compareMasks(source.mask ?? "*", other.mask ?? "*")) {
    case "apart":
      return undefined;
    case "same":
      return {
        code: "adapter.source-taken",
        kind: "invalid",
        message: `Receive location "${otherName}" already takes ${source.mask ?? "everything"} from ${source.place}. Give each location an address of its own, or disable one.`,
      };
    case "overlapping":
      return {
        code: "adapter.source-shared",
        kind: "warning",
        message: `Receive location "${otherName}" takes ${other.mask ?? "everything"} from ${source.place} too, and a name that matches both masks goes to whichever looks first. Use masks that no name can both match.`,
      };
  }
}
