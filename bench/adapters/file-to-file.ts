// The FILE adapters back to back, with no store, against bare loops that read, write, sync and delete.
// node bench/run.mjs bench/adapters/file-to-file.ts [files]
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TestNode } from "../../src/adapters/conformance/test-node.ts";
import { fileAdapter } from "../../src/adapters/file/file-adapter.ts";
import { mainBody } from "../../src/messages/index.ts";

const count = Number(process.argv[2] ?? 5_000);
const names = Array.from({ length: count }, (_, n) => `order-${n}.xml`);

async function measure(label: string, move: (root: string) => Promise<void> | void): Promise<void> {
  const root = fs.mkdtempSync(join(tmpdir(), "waybill-bench-"));
  for (const side of ["in", "out"]) fs.mkdirSync(join(root, side));
  for (const name of names) fs.writeFileSync(join(root, "in", name), name.padEnd(2_048));
  const startedAt = performance.now();
  await move(root);
  const seconds = (performance.now() - startedAt) / 1000;
  const [left, moved] = ["in", "out"].map((side) => fs.readdirSync(join(root, side)).length);
  if (left !== 0 || moved !== count) throw new Error(`${label} moved ${moved} files and left ${left}.`);
  console.log(`${label}: ${Math.round(count / seconds)} files/s`);
  fs.rmSync(root, { recursive: true });
}

await measure("bare loop", (root) => {
  for (const name of names) {
    fs.writeFileSync(join(root, "out", name), fs.readFileSync(join(root, "in", name)));
    const fd = fs.openSync(join(root, "out", name), "r+");
    fs.fsyncSync(fd);
    fs.closeSync(fd);
    fs.unlinkSync(join(root, "in", name));
  }
});

await measure("adapters", async (root) => {
  const [receive, send] = [fileAdapter.receive!, fileAdapter.send!];
  const node = await TestNode.open(root);
  const sender = await node.sender(send.endpoint(send.settings.parse({ folder: "out" })));
  let finished = 0;
  await new Promise<void>((allDone) => {
    void node.receive(receive.endpoint(receive.settings.parse({ folder: "in", settleFor: 0 })), {
      async submit({ message }) {
        const outgoing = node.outgoing(mainBody(message).bytes!);
        await sender.send(outgoing);
        return { status: "published", messageId: outgoing.messageId };
      },
      forget() {
        if (++finished === count) allDone();
      },
    });
  });
  await node.close();
});
