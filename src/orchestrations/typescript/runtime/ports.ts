// A port is what its declaration and its uses make it.
import type { LogicalPort, OperationPart } from "../../orchestration.ts";
import type { PortRef, ReceiveStep, SendStep } from "../blueprint.ts";
import type { Kind, Kit } from "./kit.ts";
import type { Site, UsedPort } from "./site.ts";

/** A parameter stands for the port that a caller passes. That of a started orchestration is known only as it runs. */
export function usedPort(given: PortRef, user: Site): UsedPort {
  const { ref, site } = user.portOf(given);
  const { linking, owner } = site;
  const key = ref.parameter === undefined ? `${owner} ${ref.name}` : `${site.offset}/${ref.parameter}`;
  if (!linking.ports.has(key)) {
    const [, service, port] = /^(.+)\.([^.]+)$/.exec(ref.partner ?? "") ?? [];
    const promotes: Record<string, string> = service ? { "BTS.PartnerService": service, "BTS.PartnerPort": port! } : {};
    const name = { owner, name: ref.name };
    const settings = { name, promotes, writes: {}, isDynamic: false, notifies: ref.acknowledged === true };
    linking.ports.set(key, {
      ref,
      logical: undefined,
      port: { variable: linking.variables++, settings, isSelfCorrelating: ref.selfCorrelating === true },
      requests: new Map(),
    });
  }
  return linking.ports.get(key)!;
}

export function isDirect({ direct, selfCorrelating, partner, parameter }: PortRef): boolean {
  return direct === true || selfCorrelating === true || partner !== undefined || parameter !== undefined;
}

export function portFor(step: SendStep | ReceiveStep, site: Site): UsedPort {
  const used = usedPort(step.port, site);
  const { ref, logical: known } = used;
  const isBack = step.kind === "send" ? step.role === "response" : step.isResponse;
  const direction = (step.kind === "send") === isBack ? "receive" : "send";
  const twoWay = ref.twoWay === true || (step.kind === "send" ? step.role !== "one-way" : step.isResponse);
  const isDynamic = step.kind === "send" && step.operands["address"] !== undefined;
  const usesBox = isDirect(step.port.parameter === undefined ? step.port : ref);
  const binding = usesBox ? "direct" : isDynamic ? "dynamic" : "later";
  const refuse = (fault: string): void => site.report("port", step, `The port ${ref.name} ${fault}`, ref.name);
  if (usesBox && isDynamic) refuse("is direct, so it has no address. Remove one of the two.");
  if (!known) {
    if (isBack && ref.parameter === undefined)
      refuse(
        step.kind === "send"
          ? "has received nothing to reply to. Name the port that the request came through."
          : "has sent no request. Use `flow.ask` first.",
      );
    used.logical = { ...used.port.settings.name, direction, twoWay, binding };
  } else if (known.direction !== direction)
    refuse("both sends and receives. To answer what it has received, use `flow.reply`. Otherwise use two ports.");
  else if (isBack) used.logical = { ...known, twoWay };
  else if (known.binding !== binding)
    refuse("has `direct` or `address` in only some of its uses. Give it in all, or use two ports.");
  else if (direction === "send" && known.twoWay !== twoWay)
    refuse("is used by both `flow.send` and `flow.request`. Use two ports.");
  if (ref.type !== undefined && !site.linking.kit.dotNet.operations(ref.type))
    refuse(`has the type ${ref.type}, which no .odx defines. Correct the name.`);
  return used;
}

/** One that is only handed on sends. Without a port type, that of a reply is not known until it is made. */
export function describePort({ ref, port, logical: used, requests }: UsedPort, kit: Kit): LogicalPort[] {
  if (ref.parameter !== undefined) return [];
  const binding = isDirect(ref) ? "direct" : "later";
  const logical: LogicalPort = used ?? {
    ...port.settings.name,
    direction: "send",
    twoWay: ref.twoWay === true,
    binding,
  };
  if (requests.size === 0 || logical.binding === "direct") return [logical];
  if (ref.type !== undefined) return [{ ...logical, operations: kit.dotNet.operations(ref.type) }];
  const partsOf = (kind: Kind | undefined): OperationPart[] => {
    const messageType = kind?.format === "xml" ? kind.messageType || undefined : undefined;
    return [{ name: "body", messageType, schemaType: kind?.root && messageType }];
  };
  const response = logical.twoWay ? partsOf(undefined) : undefined;
  const operations = [...requests].map(([name, kind]) => ({ name, request: partsOf(kind), response, faults: [] }));
  return [{ ...logical, operations }];
}
