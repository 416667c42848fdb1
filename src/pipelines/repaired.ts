import type { Workshop } from "./component.ts";
import { jsonDisassembler } from "./json/disassembler.ts";
import type { MessageTypes } from "./message-types.ts";
import { forgetType } from "./port-maps.ts";
import type { Step } from "./step.ts";
import { promoteFrom } from "./xml/disassembler.ts";
import { rootTypeOf } from "./xml/reading.ts";

/** Reads the type and the promoted fields of a finished document again, after someone has changed its body. */
export function rereadingStep(types: MessageTypes): Step {
  return {
    async run(message, run, emit) {
      const { context } = message;
      const before = context.text("BTS.MessageType");
      if (before === undefined) return emit({ message });
      const json = [...types.json].find(([, { messageType }]) => messageType === before);
      if (json) {
        const [name, { promotions }] = json;
        for (const { key } of promotions) context.remove(key);
        return jsonDisassembler
          .create({ documents: [name], validate: true }, { types } as Workshop)
          .run(message, run, emit, true);
      }
      forgetType(context, before, types);
      const messageType = await rootTypeOf(message, run, "receive");
      const type = types.deployed(messageType, context);
      if (type) await promoteFrom(message, type, run);
      else context.promote("BTS.MessageType", messageType);
      return emit({ message });
    },
  };
}
