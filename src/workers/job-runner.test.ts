import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { localServices, RememberingServices, silentLogger } from "../base/index.ts";
import { scratchFolder } from "../base/test-support/scratch.ts";
import { application, messageOf, sender, sendPort, transport } from "../hosts/test-support/parts.ts";
import { JobRunner } from "./job-runner.ts";
import { portOwner, slotFile, toWire } from "./protocol.ts";

test.runIf(process.platform === "linux")("a worker does its jobs although the disk is full", async () => {
  const folder = scratchFolder();
  symlinkSync("/dev/full", join(folder, slotFile));
  const sendPorts = [sendPort("Out", transport(sender(async () => {})))];
  const services = new RememberingServices(localServices([]));
  const answer = await new Promise((resolve) =>
    new JobRunner(application({ sendPorts }), services, folder, silentLogger, resolve).receive({
      kind: "run",
      id: 1,
      alone: false,
      task: { kind: "send", owner: portOwner("Out") },
      messages: [toWire(messageOf("tea"))],
    }),
  );
  expect(answer).toMatchObject({ kind: "documents", last: true, documents: [expect.anything()] });
});
