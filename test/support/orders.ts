import { scratchFolder } from "../../src/base/test-support/scratch.ts";

export const order = (id: string | number, region = "EU") =>
  `<Order xmlns="urn:test"><Id>${id}</Id><Region>${region}</Region></Order>`;

export const idOf = (xml: string) => /<Id>(.*?)</.exec(xml)![1];

/** An application that takes orders from the folder `in` and at /orders. `rest` is the rest of its waybill.yaml. */
export const ordersYaml = (rest: string) => `
name: orders
messages:
  Order: { type: "urn:test#Order", promote: { Id: /Order/Id, Region: /Order/Region } }
receivePorts:
  Orders:
    locations:
      Folder: { adapter: file, folder: in, pipeline: XMLReceive }
      Web: { adapter: http, route: /orders, pipeline: XMLReceive }
${rest}`;

export const toFolder = `
sendPorts:
  Europe: { filter: Region == "EU", adapter: file, folder: out }`;

export const ordersApp = (rest = toFolder) => ({ cwd: scratchFolder({ "waybill.yaml": ordersYaml(rest) }) });
