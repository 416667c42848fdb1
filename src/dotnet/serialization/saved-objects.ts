// Objects as JSON, to outlive a process. Fields go by their names in C#, and an object that is met twice is one row.
import { WaybillError } from "../../base/index.ts";
import { instanceFields } from "../compiler/methods.ts";
import { remembered } from "../remembered.ts";
import { typeOf } from "../runtime/casts.ts";
import { DotNetException } from "../runtime/exceptions.ts";
import { adopt, type Behaviour, itemType, type Marked } from "../runtime/objects.ts";
import type { Type } from "../types/type.ts";
import { codecs } from "./codecs.ts";
import type { Reflection } from "./reflection.ts";

const version = 1;

/** What JSON lacks is in brackets: `[3]` is the object in row 3, `["long", "5"]` a long, and `[]` undefined. */
export type Cell = string | number | boolean | null | [] | [row: number] | [kind: "long" | "double", text: string];

interface Row {
  readonly kind: string;
  head?: Cell[];
  body?: Cell[];
  /** Of a class written in C#. */
  type?: Cell;
  fields?: Record<string, Cell>;
  itemType?: Cell;
}

export interface SavedObjects {
  readonly version: number;
  readonly values: readonly Cell[];
  readonly rows: readonly Row[];
}

const kinds = Object.keys(codecs);

export class ObjectSaver {
  private readonly reflection: Reflection;

  constructor(reflection: Reflection) {
    this.reflection = reflection;
  }

  save(values: readonly unknown[]): SavedObjects {
    const { registry } = this.reflection;
    const places = new Map<object, number>();
    const cellOf = (value: unknown): Cell => {
      if (typeof value === "bigint") return ["long", String(value)];
      if (typeof value === "number" && !Number.isFinite(value)) return ["double", String(value)];
      if (typeof value === "function") throw unsaveable("System.Delegate");
      if (Object.is(value, -0)) return ["double", "-0"];
      if (value === undefined) return [];
      if (typeof value !== "object" || value === null) return value as Cell;
      if (!places.has(value)) places.set(value, places.size);
      return [places.get(value)!];
    };
    const cells = values.map(cellOf);
    const rows: Row[] = [];
    // The map grows as it is walked, so a long chain of objects needs no deep recursion.
    for (const value of places.keys()) {
      const kind = kinds.find((each) => codecs[each]!.holds(value));
      if (!kind) throw unsaveable(typeOf(value, registry).toString());
      const { sourceType } = value as Behaviour;
      const items = (value as Marked)[itemType];
      const row: Row = { kind, head: codecs[kind]!.head(value, registry).map(cellOf) };
      const body = codecs[kind]!.body?.(value);
      if (body) row.body = body.map(cellOf);
      if (items) row.itemType = cellOf(items);
      if (sourceType) {
        row.type = cellOf(sourceType);
        row.fields = Object.fromEntries(
          Array.from(this.fieldsOf(sourceType), ([name, key]) => [name, cellOf(Reflect.get(value, key))]),
        );
      }
      rows.push(row);
    }
    return { version, values: cells, rows };
  }

  restore(saved: SavedObjects): unknown[] {
    if (saved.version !== version) {
      throw new WaybillError("csharp.saved-version", {
        message: `The saved objects are of version ${saved.version}, and this Waybill reads version ${version}.`,
        hint: "Run the release of Waybill that saved them, or a later one.",
      });
    }
    const { rows } = saved;
    const made: object[] = [];
    const valueOf = (cell: Cell): unknown => {
      if (!Array.isArray(cell)) return cell;
      if (cell.length === 2) return cell[0] === "long" ? BigInt(cell[1]) : Number(cell[1]);
      return cell.length === 0 ? undefined : (made[cell[0]] ??= this.make(rows[cell[0]]!, valueOf));
    };
    // A table hashes its keys, so it is filled once they are whole.
    const order = [...rows.keys()].sort(
      (a, b) => Number(rows[a]!.kind === "table") - Number(rows[b]!.kind === "table"),
    );
    for (const place of order) this.fill(valueOf([place]) as object, rows[place]!, valueOf);
    return saved.values.map(valueOf);
  }

  private make({ kind, head = [], type }: Row, valueOf: (cell: Cell) => unknown): object {
    const base = codecs[kind]!.make(head.map(valueOf), this.reflection.registry);
    if (type === undefined) return base;
    const value = this.reflection.allocator(valueOf(type) as Type)() as object;
    adopt(value, base);
    return value;
  }

  private fill(value: object, row: Row, valueOf: (cell: Cell) => unknown): void {
    if (row.body) codecs[row.kind]!.fill!(value, row.body.map(valueOf));
    if (row.itemType) (value as Marked)[itemType] = valueOf(row.itemType) as Type;
    if (!row.fields) return;
    for (const [name, key] of this.fieldsOf((value as Behaviour).sourceType!)) {
      if (Object.hasOwn(row.fields, name)) Reflect.set(value, key, valueOf(row.fields[name]!));
    }
  }

  /** JavaScript's name for each field that is saved. A base class's fields are told apart by the name of that class. */
  private readonly fieldsOf = remembered((type: Type): ReadonlyMap<string, string> => {
    const { reflection } = this;
    const saved = type.ancestors
      .filter((ancestor) => ancestor.kind !== "interface")
      .flatMap(instanceFields)
      .filter((field) => reflection.attributesOf(field, "NonSerialized").length === 0);
    return new Map(
      saved.map((field) => [
        field.owner === type ? field.name : `${field.owner.name}.${field.name}`,
        reflection.keyOf(field),
      ]),
    );
  });
}

function unsaveable(typeName: string): DotNetException {
  return new DotNetException(
    "System.Runtime.Serialization.SerializationException",
    `An object of type '${typeName}' cannot be saved. Keep it in an atomic scope, or mark its field [NonSerialized].`,
  );
}
