import { WaybillError } from "../base/index.ts";

export function parseJson(text: string, file?: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const reason = (cause as Error).message;
    const position = /at position (\d+)/.exec(reason)?.[1];
    const lines = position === undefined ? undefined : text.slice(0, Number(position)).split("\n");
    throw new WaybillError("json.malformed", {
      message: `This is not JSON: ${reason.replace(/ in JSON at position.*| is not valid JSON/s, "")}.`,
      hint: "JSON has no comments and no trailing commas, and puts double quotes around names and text.",
      file,
      line: lines?.length,
      column: lines && lines.at(-1)!.length + 1,
      cause,
    });
  }
}
