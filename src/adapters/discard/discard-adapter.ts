import { z } from "zod";
import { defineAdapter } from "../definition.ts";

export const discardAdapter = defineAdapter({
  name: "discard",
  summary: "Takes each message, and delivers it nowhere.",
  transportTypes: ["NullAdapter", "NULL"],
  send: {
    settings: z.strictObject({}),
    fromBinding(_address, options) {
      // Tracking records every message that is sent.
      options.ignore("name", "uri", "logMessages");
      return {};
    },
    endpoint: () => ({
      transportType: "NULL",
      address: "null://",
      open: () => Promise.resolve({ send: () => Promise.resolve(undefined), close: () => Promise.resolve() }),
    }),
  },
});
