// What every peer and ceiling shares: node:http in, saxes, undici out.
import http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { SaxesParser } from "saxes";
import { Pool } from "undici";
import { HOST } from "./http.mjs";

const FIELDS = { Id: "id", OrderId: "id", Region: "region", Approved: "approved" };
let parser, fields, current;

/** Reads the whole document, with namespaces, and returns its promoted fields. Throws if it is not well-formed. */
export function parse(xml) {
  if (!parser) {
    parser = new SaxesParser({ xmlns: true, position: false });
    parser.on("opentag", (tag) => (current = tag.uri === "urn:waybill:bench" && FIELDS[tag.local]));
    parser.on("text", (text) => current && (fields[current] = text));
    parser.on("closetag", () => (current = undefined));
  }
  fields = { id: "", region: "", approved: "" };
  try {
    parser.write(xml).close();
  } catch (error) {
    parser = undefined;
    throw error;
  }
  return fields;
}

export const sinkFor = ({ region }) => (region === "EU" ? "/eu" : "/us");

/** handlers[path](fields, body) resolves once the message is durable; only then is it answered 202. */
export async function handle(handlers, path, body, read = parse) {
  try {
    await handlers[path](read(body), body);
    return 202;
  } catch (error) {
    console.error(error.message);
    return 500;
  }
}

export function standard(port) {
  const pool = new Pool(process.env.SINK_URL, { connections: 64 });
  const headers = ["content-type", "application/xml"];
  const attempt = (path, body) =>
    new Promise((resolve) => {
      let status;
      pool.dispatch(
        { method: "POST", path, headers, body },
        {
          onConnect() {},
          onHeaders: (code) => ((status = code), true),
          onData: () => true,
          onComplete: () => resolve(status === 200),
          onError: () => resolve(false),
        },
      );
    });
  return {
    sinkFor,
    async deliver(path, body) {
      for (let tries = 0; !(await attempt(path, body)); await sleep(100))
        if (++tries === 50) throw new Error("the sink does not answer");
    },
    serve(handlers) {
      const server = http.createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
        let body = "";
        request.setEncoding("utf8").on("data", (text) => (body += text));
        const answer = async () => {
          response.statusCode = await handle(handlers, request.url, body);
          response.end();
        };
        request.on("end", () => void answer());
      });
      return new Promise((resolve) => server.listen(port, HOST, resolve));
    },
  };
}
