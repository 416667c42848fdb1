import type { Compiled, Place } from "../../base/index.ts";
import { Reflection } from "../serialization/reflection.ts";
import { reachSerialized } from "../serialization/serializer-needs.ts";
import { XmlObjects } from "../serialization/xml-serializer.ts";
import type { Implementation } from "../types/definition.ts";
import { Names } from "../types/names.ts";
import type { Registry } from "../types/registry.ts";
import type { Member, Type } from "../types/type.ts";
import { Classes } from "./classes.ts";
import { meaningOf, operandOf } from "./expressions.ts";
import { Fields } from "./fields.ts";
import { Linker, type Unit } from "./linker.ts";
import { bodyOf, methodCode, scopeOf } from "./methods.ts";
import { remembered } from "../remembered.ts";
import { type Compiler, newFrame, Scope } from "./scope.ts";
import { statementOf } from "./statements.ts";
import { type Storage, type Value, value } from "./values.ts";

/** All the C# of one application. It grows as callers ask for more, and they share its statics. */
export class Program implements Compiler {
  readonly registry: Registry;
  readonly linker = new Linker();
  readonly fields = new Fields(this);
  private readonly classes = new Classes(this, this.fields);
  readonly xml: XmlObjects;
  readonly meaning = meaningOf;
  readonly operand = operandOf;
  readonly statement = statementOf;
  readonly body = bodyOf;

  constructor(registry: Registry) {
    this.registry = registry;
    this.xml = new XmlObjects(new Reflection(this));
  }

  readonly method = remembered((member: Member): Unit =>
    this.linker.newUnit(member.source!.syntax.at, (unit) => {
      const scope = scopeOf(member, this, unit);
      const isEntry = member.isStatic || member.name === ".ctor";
      return methodCode(member, scope, isEntry ? this.fields.prologue(member.owner, scope) : "");
    }),
  );

  readonly serialized = remembered((type: Type): Unit =>
    this.linker.newUnit(type.parts.declarations?.[0]?.at ?? {}, (unit) => {
      reachSerialized(type, this.xml.mapping, this.outerScope(unit));
      return "";
    }),
  );

  field(member: Member, receiver: Value | undefined, scope: Scope): Storage | Value {
    return this.fields.access(member, receiver, scope);
  }

  allocator(type: Type): Unit {
    return this.classes.allocator(type);
  }

  slot(member: Member, user: Unit): string | undefined {
    return this.classes.slot(member, user);
  }

  /** A way in from outside: a function of these parameters, with all that it reaches. */
  entry(
    at: Place,
    parameters: readonly Type[],
    compile: (values: Value[], scope: Scope) => Value,
  ): Compiled<Implementation> {
    const root = this.linker.newUnit(at, (unit) => {
      const scope = this.outerScope(unit);
      const values = parameters.map((type) => value(type, this.linker.newName("v")));
      return `function ${unit.name}(${values.map(({ code }) => code).join()})${scope.finish(`return ${compile(values, scope).code};`)}`;
    });
    return this.linker.link(root, (isPresent) => this.classes.overrides(isPresent));
  }

  private outerScope(unit: Unit): Scope {
    const names = new Names(this.registry, { name: "", usings: [] }, unit.at.file);
    return new Scope(this, unit, names, newFrame(undefined, false));
  }
}
