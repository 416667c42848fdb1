import { InvalidArgumentError, Option } from "commander";
import type { GivenDatabases } from "../../databases/index.ts";

/** For a command that runs maps or rules with no node, and so contacts no configured address. */
export function databaseOption(): Option {
  return new Option("--database <name=url>", "connect to this URL for the database of that name; repeatable").argParser(
    (text, earlier: GivenDatabases | undefined): GivenDatabases => {
      const [, name, url] = /^([^=:]+)=(.+)$/s.exec(text) ?? [];
      if (name === undefined) throw new InvalidArgumentError("Write a name and a URL: Crm=postgres://user@host/crm.");
      return { ...earlier, [name]: url! };
    },
  );
}
