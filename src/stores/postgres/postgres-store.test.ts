import { describe } from "vitest";
import { openStore } from "../open-store.ts";
import { describeOnPostgres } from "../test-support/postgres-server.ts";
import { storeContract } from "../test-support/store-contract.ts";

describeOnPostgres("the PostgreSQL store", (server) => {
  describe("the contract", () => {
    storeContract(async () => openStore(server.url(await server.newDatabase()), "serve"));
  });
});
