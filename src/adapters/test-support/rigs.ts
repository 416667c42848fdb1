import { describe, onTestFinished, test } from "vitest";
import { scratchFolder } from "../../base/test-support/scratch.ts";
import type { Checks } from "../conformance/checks.ts";
import { TestNode } from "../conformance/test-node.ts";

export async function testNode(files = {}) {
  const node = await TestNode.open(scratchFolder(files));
  onTestFinished(() => node.close());
  return node;
}

export const endpointOf = (direction, settings) => direction.endpoint(direction.settings.parse(settings));

export const textsOf = (node: TestNode) => node.stored.map(({ bytes }) => bytes.toString());

export function conforms<Rig>(name: string, checks: Checks<Rig>, rigFor: (node: TestNode) => Rig | Promise<Rig>) {
  describe(`${name} conforms`, () => {
    test.each(Object.entries(checks))("%s", async (_, check) => {
      const node = await testNode();
      await check(node, await rigFor(node));
    });
  });
}
