// A process as people see it: the shapes that its author wrote, without those that a front end adds around them.
import type { Scope, Shape } from "./model.ts";

export interface Figure {
  readonly id: number;
  /** A `sequence` is a group of shapes that has a name. */
  readonly kind: Shape["kind"] | "transform";
  /** What traces and breakpoints call it. Undefined if they do not know it. */
  readonly name: string | undefined;
  /** Such as its port. */
  readonly note: string | undefined;
  /** Its statements or conditions, if its front end keeps them. */
  readonly code: string | undefined;
  readonly file: string | undefined;
  readonly line: number | undefined;
  /** What is inside it, side by side. */
  readonly lanes: readonly Lane[];
}

export interface Lane {
  readonly title: string | undefined;
  readonly figures: readonly Figure[];
}

export function drawProcess(root: Scope): Figure[] {
  return figuresOf({ ...root, isTraced: false });
}

function figuresOf(shape: Shape): Figure[] {
  const { id, kind, name, at, isTraced } = shape;
  const lanes = lanesOf(shape);
  const inside = lanes.flatMap(({ figures }) => figures);
  const onlyHolds = kind === "sequence" || (kind === "scope" && lanes.length === 1);
  const isSeenOutside = kind === "send" || kind === "receive";
  if (!isTraced && (onlyHolds || (inside.length === 0 && !isSeenOutside))) return inside;
  const isPlain = kind === "sequence" && inside.length === 0;
  return [
    {
      id,
      kind: isPlain ? "action" : shape.kind === "action" && shape.map ? "transform" : kind,
      name: isTraced ? name : undefined,
      note: noteOf(shape),
      code: shape.code?.(),
      file: at.file,
      line: at.line,
      lanes: isPlain ? [] : lanes,
    },
  ];
}

function lane(title: string | undefined, ...shapes: readonly Shape[]): Lane {
  return { title, figures: shapes.flatMap(figuresOf) };
}

function lanesOf(shape: Shape): Lane[] {
  switch (shape.kind) {
    case "sequence":
      return [lane(undefined, ...shape.shapes)];
    case "loop":
    case "each":
      return [lane(undefined, shape.body)];
    case "parallel":
      return shape.shapes.map((one) => lane(undefined, one));
    case "listen":
      return shape.branches.map(({ trigger, body }) => lane(undefined, trigger, body));
    case "decide": {
      const lanes = shape.branches.map(({ isElse, body }, place) =>
        lane(isElse ? "else" : place === 0 ? "if" : "else if", body),
      );
      return shape.branches.at(-1)?.isElse ? lanes : [...lanes, lane("else")];
    }
    case "finally":
      return [lane(undefined, shape.body), lane("finally", shape.cleanup)];
    case "scope": {
      const undo = shape.transaction?.compensation;
      return [
        lane(undefined, shape.body),
        ...shape.handlers.map(({ body }) => lane("on failure", body)),
        ...(undo ? [lane("to compensate", undo)] : []),
      ];
    }
    default:
      return [];
  }
}

function noteOf(shape: Shape): string | undefined {
  if (shape.kind === "send" || shape.kind === "receive") return shape.port.settings.name.name;
  if (shape.kind === "action") return shape.map;
  if (shape.kind === "start") return shape.orchestration;
  if (shape.kind === "scope" && shape.transaction?.atomic) return "atomic";
  return undefined;
}
