// How the time of a BPEL process grows with its message: node bench/run.mjs bench/bpel/lines.ts
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { testApplication } from "../../src/testing/index.ts";

const adding = `<process name="Add" targetNamespace="urn:add" xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable" xmlns:s="urn:example:shop">
  <import namespace="urn:example:shop" location="shop.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>
  <partnerLinks><partnerLink name="In" partnerLinkType="s:ShopLink" myRole="shop"/></partnerLinks>
  <variables><variable name="order" messageType="s:OrderMessage"/><variable name="total" messageType="s:ReceiptMessage"/></variables>
  <sequence>
    <receive partnerLink="In" operation="Place" variable="order" createInstance="yes"/>
    <assign><copy><from>0</from><to>$total.body</to></copy></assign>
    <forEach counterName="i" parallel="no">
      <startCounterValue>1</startCounterValue><finalCounterValue>count($order.body/s:Item)</finalCounterValue>
      <scope><assign><copy><from>$total.body + $order.body/s:Item[$i]</from><to>$total.body</to></copy></assign></scope>
    </forEach>
    <reply partnerLink="In" operation="Place" variable="total"/>
  </sequence>
</process>`;

const folder = mkdtempSync(join(tmpdir(), "waybill-bpel-"));
writeFileSync(join(folder, "add.bpel"), adding);
writeFileSync(join(folder, "shop.wsdl"), readFileSync("examples/bpel/shop.wsdl"));
const app = await testApplication(folder);
for (const [lines, runs] of [
  [1, 500],
  [1_000, 10],
  [10_000, 2],
  [100_000, 1],
] as const) {
  const order = `<Order xmlns="urn:example:shop">${"<Item>2</Item>".repeat(lines)}</Order>`;
  const before = process.cpuUsage();
  for (let run = 0; run < runs; run++) {
    const total = (await app.request("In", order)).value("/Receipt");
    if (total !== String(2 * lines)) throw new Error(`The total of ${lines} lines is ${total}.`);
  }
  const { user, system } = process.cpuUsage(before);
  console.log(`${lines} lines: ${((user + system) / 1000 / runs).toFixed(1)} ms of CPU a request`);
}
await app.close();
rmSync(folder, { recursive: true });
