import { zeroOf } from "../runtime/objects.ts";
import { Statics } from "../runtime/statics.ts";
import type { FieldSyntax } from "../syntax/tree.ts";
import type { Member, Type } from "../types/type.ts";
import { cast, convert } from "./conversions.ts";
import { invalid, located } from "./faults.ts";
import { isSourceStruct } from "./invoke.ts";
import type { Unit } from "./linker.ts";
import { remembered } from "../remembered.ts";
import { fieldInitializer, scopeOf } from "./methods.ts";
import type { Compiler, Scope } from "./scope.ts";
import { type Storage, type Value, variable } from "./values.ts";

/** Fields and constants written in C#. A static field's initializer is compiled only if the field is reached. */
export class Fields {
  private readonly compiler: Compiler;
  private readonly evaluating = new Set<Member>();

  constructor(compiler: Compiler) {
    this.compiler = compiler;
  }

  readonly nameOf = remembered((_field: Member) => this.compiler.linker.newName("f"));

  access(field: Member, receiver: Value | undefined, scope: Scope): Storage | Value {
    if (field.modifiers.has("const")) {
      // Inside an enum its members are plain numbers.
      const isInside = field.owner.kind === "enum" && scope.names.owner === field.owner;
      return scope.constant(isInside ? scope.registry.get("int") : field.result, this.constantOf(field));
    }
    const name = this.nameOf(field);
    if (field.isStatic) {
      scope.unit.use(this.initializerOf(field));
      const statics = this.ready(field.owner, scope);
      return variable(field.result, [], () => `${statics}.${name}`);
    }
    if (!receiver) throw invalid(`${field.name} needs an instance of ${field.owner.display}.`);
    return variable(field.result, [receiver.code], ([self]) => `${self}.${name}`);
  }

  /** A statement that runs the type's static constructor, if it has one that has not run. */
  prologue(type: Type, scope: Scope): string {
    return type.members(".cctor").length > 0 ? `${this.ready(type, scope)};` : "";
  }

  readonly constantOf = remembered((field: Member): unknown => {
    const { at, value: syntax, follows } = field.source!.syntax as FieldSyntax;
    if (this.evaluating.has(field)) throw invalid(`The constant ${field.name} depends on itself.`);
    this.evaluating.add(field);
    try {
      if (!syntax) return follows ? (this.constantOf(field.owner.members(follows)[0]!) as number) + 1 : 0;
      const scope = scopeOf(
        field,
        this.compiler,
        this.compiler.linker.newUnit(at, () => ""),
      );
      return located(at, () => {
        const operand = scope.operand(syntax);
        const isEnum = field.modifiers.has("enum");
        const { constant } = isEnum
          ? cast(operand, field.result, scope.with({ isChecked: true }))
          : convert(operand, field.result, scope);
        if (constant === undefined)
          throw invalid(`${field.name} is not a constant${isEnum ? " that fits an int" : ""}.`);
        return constant;
      });
    } finally {
      this.evaluating.delete(field);
    }
  });

  private readonly staticsOf = remembered((type: Type) => new Statics(type.toString()));

  private ready(type: Type, scope: Scope): string {
    for (const constructor of type.members(".cctor")) scope.unit.use(this.constructorOf(constructor));
    return `${scope.refer(this.staticsOf(type))}.ready()`;
  }

  private readonly constructorOf = remembered((member: Member): Unit => {
    const { linker } = this.compiler;
    const statics = linker.refer(this.staticsOf(member.owner));
    return linker.newUnit(
      member.source!.syntax.at,
      (unit) => `${statics}.add(Infinity,${unit.use(this.compiler.method(member))});`,
    );
  });

  private readonly initializerOf = remembered((field: Member): Unit => {
    const { at, value } = field.source!.syntax as FieldSyntax;
    return this.compiler.linker.newUnit(at, (unit) => {
      const scope = scopeOf(field, this.compiler, unit);
      const statics = scope.refer(this.staticsOf(field.owner));
      const zero = `${statics}.${this.nameOf(field)}=${scope.refer(zeroOf(field.result))};`;
      if (!value && !isSourceStruct(field.result)) return zero;
      return `${zero}${statics}.add(${field.owner.allMembers().indexOf(field)},()=>{${fieldInitializer(field, scope)}});`;
    });
  });
}
