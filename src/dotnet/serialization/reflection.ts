import { WaybillError } from "../../base/index.ts";
import { construct } from "../compiler/creation.ts";
import { attempt, Fault } from "../compiler/faults.ts";
import { invokeOn } from "../compiler/members.ts";
import type { Program } from "../compiler/program.ts";
import { newFrame, Scope } from "../compiler/scope.ts";
import { type Value, value } from "../compiler/values.ts";
import { remembered } from "../remembered.ts";
import type { AttributeSyntax, Expression } from "../syntax/tree.ts";
import type { Implementation } from "../types/definition.ts";
import { Names } from "../types/names.ts";
import type { Registry } from "../types/registry.ts";
import type { Member, Type } from "../types/type.ts";

/** An attribute with its arguments worked out. Each is a constant or a `Type`. */
export interface Attribute {
  readonly positional: readonly unknown[];
  readonly named: Readonly<Record<string, unknown>>;
}

/** Makes and looks into objects whose types are known only as the code runs. */
export class Reflection {
  readonly registry: Registry;
  private readonly program: Program;

  constructor(program: Program) {
    this.program = program;
    this.registry = program.registry;
  }

  /** Its constructor without parameters. */
  readonly creator = remembered((type: Type) => this.compile(type, [], (_, scope) => construct(type, [], scope)));

  /** Makes an object of a C# class without running any of its code. */
  readonly allocator = remembered((type: Type) =>
    this.compile(type, [], (_, scope) => value(type, `new ${scope.unit.use(this.program.allocator(type))}()`)),
  );

  /** An instance method or accessor, which takes the instance first. */
  readonly caller = remembered((member: Member) =>
    this.compile(member.owner, [member.owner, ...member.parameters.map(({ type }) => type)], ([self, ...rest], scope) =>
      invokeOn(member, self, rest, scope),
    ),
  );

  /** The JavaScript property that holds a field. */
  keyOf(field: Member): string {
    return this.program.fields.nameOf(field);
  }

  /** By their short names, such as `XmlElement`. */
  attributesOf(target: Type | Member, name: string): Attribute[] {
    const places =
      "owner" in target
        ? [{ attributes: target.source?.syntax.attributes, names: target.source?.names }]
        : (target.parts.declarations ?? []).map((declaration) => ({
            attributes: declaration.attributes,
            names: Names.inside(this.registry, target, declaration),
          }));
    return places.flatMap(({ attributes = [], names }) =>
      attributes
        .filter((each) => each.name === name || each.name === `${name}Attribute`)
        .map((each) => this.evaluated(each, names!)),
    );
  }

  private evaluated(attribute: AttributeSyntax, names: Names): Attribute {
    const positional = [];
    const named: Record<string, unknown> = {};
    for (const { value: syntax } of attribute.arguments) {
      if (syntax.kind === "assign" && syntax.target.kind === "name") {
        named[syntax.target.name] = this.constantOf(syntax.value, names);
      } else positional.push(this.constantOf(syntax, names));
    }
    return { positional, named };
  }

  private constantOf(syntax: Expression, names: Names): unknown {
    if (syntax.kind === "typeof") return names.resolve(syntax.type);
    const unit = this.program.linker.newUnit(syntax.at, () => "");
    const result = attempt(() => new Scope(this.program, unit, names, newFrame(undefined, false)).value(syntax));
    if (result instanceof Fault) throw new WaybillError(result.finding.code, { ...syntax.at, ...result.finding });
    return result.constant;
  }

  private compile(owner: Type, types: readonly Type[], body: (values: Value[], scope: Scope) => Value): Implementation {
    const { value: run, findings } = this.program.entry(owner.parts.declarations?.[0]!.at ?? {}, types, body);
    if (!run) throw new WaybillError(findings[0]!.code, findings[0]!);
    return run;
  }
}
