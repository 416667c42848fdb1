import { describeError, MiB, WaybillError } from "../../../base/index.ts";
import { parseElement } from "../../../xml/index.ts";
import { shownUrl } from "../../http/secrets.ts";
import { linksIn, type WsdlFiles } from "./documents.ts";

const mostDocuments = 500;
const mostBytes = 64 * MiB;
const timeoutMs = 60_000;

/** Gets a WSDL and what it imports. Only its own server is asked, as a document may name any address. */
export async function fetchWsdl(url: URL): Promise<WsdlFiles> {
  const { Agent } = await import("undici");
  const agent = new Agent({ maxResponseSize: mostBytes, headersTimeout: timeoutMs, bodyTimeout: timeoutMs });
  const get = async ({ origin, pathname, search, href }: URL): Promise<Buffer> => {
    try {
      const { statusCode, body } = await agent.request({ origin, path: pathname + search, method: "GET" });
      if (statusCode === 200) return Buffer.from(await body.arrayBuffer());
      await body.dump();
      throw new Error(`it answered ${statusCode}`);
    } catch (cause) {
      throw new WaybillError("wsdl.cannot-fetch", {
        message: `${shownUrl(href, false)} gave no document (${describeError(cause)}).`,
        hint: "Check the address, which often ends in ?wsdl. If it needs a login, save the files and import those.",
        blame: "environment",
        cause,
      });
    }
  };
  const resolve = (location: string, from: string): URL | undefined =>
    URL.canParse(location, from) ? new URL(location, from) : undefined;
  const files = new Map<string, Buffer>();
  const wanted = new Set([url.href]);
  try {
    // This grows as it is walked.
    for (const file of wanted) {
      files.set(file, await get(new URL(file)));
      for (const { location } of linksIn(parseElement(files.get(file)!, { file }))) {
        const next = resolve(location, file);
        if (next?.origin === url.origin && wanted.size < mostDocuments) wanted.add(next.href);
      }
    }
  } finally {
    await agent.destroy();
  }
  return {
    read: (path) => files.get(path)!,
    find: (location, from) => [resolve(location, from)?.href].find((href) => href && files.has(href)),
    beside: () => [],
  };
}
