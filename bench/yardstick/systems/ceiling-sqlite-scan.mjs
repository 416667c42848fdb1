// ceiling-sqlite-raw with a tag scanner in place of saxes: what the parser costs. The scanner checks only that
// tags nest (no namespaces, entities, comments or CDATA), so a real parser will land between the two.
import { main as withRawSockets } from "./ceiling-sqlite-raw.mjs";

export const workloads = ["route", "process"];
export const server = "file";

function scan(xml) {
  const fields = { id: "", region: "" };
  const open = [];
  for (let at = xml.indexOf("<"), text = 0; at >= 0; at = xml.indexOf("<", text)) {
    const closing = xml.charCodeAt(at + 1) === 47; // "/"
    const start = at + (closing ? 2 : 1);
    let end = start;
    for (let code; (code = xml.charCodeAt(end)) > 32 && code !== 62;) end++; // up to a space or ">"
    const name = xml.slice(start, end);
    if (!closing) open.push(name);
    else if (open.pop() !== name) throw new Error(`unexpected </${name}>`);
    else if (name === "Id" || name === "OrderId") fields.id = xml.slice(text, at);
    else if (name === "Region") fields.region = xml.slice(text, at);
    text = xml.indexOf(">", end) + 1;
    if (text === 0) throw new Error("unfinished tag");
  }
  if (open.length) throw new Error(`unclosed <${open.pop()}>`);
  return fields;
}

export const main = (setup) => withRawSockets(setup, scan);
