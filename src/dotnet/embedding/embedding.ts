import type { Compiled, Finding, Place } from "../../base/index.ts";
import { convert } from "../compiler/conversions.ts";
import { firstMissing, missingType } from "../compiler/faults.ts";
import { defaultOf } from "../compiler/invoke.ts";
import type { Program } from "../compiler/program.ts";
import { Scope } from "../compiler/scope.ts";
import { type Value, value } from "../compiler/values.ts";
import { instanceTest, typeOf, unbox } from "../runtime/casts.ts";
import { DateTime } from "../runtime/date-time.ts";
import { catchable, describeFailure, type DotNetException } from "../runtime/exceptions.ts";
import { boxerOf, zeroOf } from "../runtime/objects.ts";
import { ticksPer, type TimeSpan } from "../runtime/time-span.ts";
import { contains, type Expression, namedType, type TypeSyntax, typeText } from "../syntax/tree.ts";
import { Names } from "../types/names.ts";
import type { Type } from "../types/type.ts";
import { type Dialect, dialectCompiler } from "./dialect.ts";
import { type Objects, objectsOf } from "./objects.ts";
import { EmbeddedParser } from "./parser.ts";
import { type FieldForm, fieldFormOf, inUtc, type TextForm, textFormOf } from "./text-forms.ts";

/** A compiled expression, which is given the host object. */
export interface Evaluator {
  readonly type: Type;
  readonly evaluate: (host: unknown) => unknown;
}

/** What a language needs in order to have C#'s expressions, types and values as its own. */
export class Embedding {
  readonly objects: Objects;
  readonly unbox = unbox;
  readonly typeText = typeText;
  readonly namedType = namedType;
  readonly describe = describeFailure;
  readonly #program: Program;

  constructor(program: Program) {
    this.#program = program;
    this.objects = objectsOf(program);
  }

  parser(text: string, origin: Place): EmbeddedParser {
    return new EmbeddedParser(text, origin);
  }

  /** A type of the library, by its keyword or full name. */
  get(name: string): Type {
    return this.#program.registry.get(name);
  }

  /** Stands for a type that has only a name. */
  placeholder(name: string): Type {
    return this.#program.registry.missing(name);
  }

  findType(syntax: TypeSyntax, namespace: string): Compiled<Type> {
    const type = this.#names(namespace, syntax.at).resolve(syntax);
    const absent = firstMissing([type]);
    const findings: Finding[] = absent ? [{ ...missingType(absent.name).finding, ...syntax.at }] : [];
    return { value: absent ? undefined : type, findings };
  }

  /** With `as`, the result is converted to that type. */
  compile(syntax: Expression, dialect: Dialect, as?: Type): Compiled<Evaluator> {
    const program = this.#program;
    let type!: Type;
    const { value: evaluate, findings } = program.entry(syntax.at, [this.get("object")], ([host], outer): Value => {
      const compiler = dialectCompiler(program, dialect, host!.code);
      const scope = new Scope(compiler, outer.unit, this.#names(dialect.namespace, syntax.at), outer.frame);
      // So that `name.member` is not taken for a namespace. The dialect is asked for its meaning all the same.
      contains(syntax, ({ kind, name }) => {
        if (kind === "name" && dialect.declares(name as string)) scope.define(name as string, host!);
        return false;
      });
      const isFlexible = as && dialect.resolve(syntax, false)?.readAs?.(as);
      const cast =
        as && isFlexible && ({ kind: "cast", at: syntax.at, type: namedType(as.name), operand: syntax } as const);
      const result = as ? convert(scope.operand(cast || syntax), as, scope) : scope.value(syntax);
      type = result.type;
      return result;
    });
    return { value: evaluate && { type, evaluate }, findings };
  }

  /** Makes the value that a variable has before it is given one. */
  defaultOf(type: Type, at: Place): () => unknown {
    if (type.kind !== "struct" || !type.isFromSource) {
      const zero = zeroOf(type);
      return () => zero;
    }
    const made = this.#program.entry(at, [], (_, scope) => value(type, defaultOf(type, scope).code));
    return made.value ?? (() => null);
  }

  textFormOf(type: Type): TextForm | undefined {
    return textFormOf(type, this.#program.registry);
  }

  /** By the name of an XSD type. */
  fieldFormOf(builtIn: string | undefined): FieldForm {
    return fieldFormOf(builtIn, this.#program.registry);
  }

  /** The type of a value that is held as `object`. */
  typeOf(boxed: unknown): Type {
    return typeOf(boxed, this.#program.registry);
  }

  box(plain: unknown, type: Type): unknown {
    return boxerOf(type)(plain);
  }

  instanceTest(type: Type): (boxed: unknown) => boolean {
    return instanceTest(type, this.#program.registry);
  }

  /** What a `catch` would see. It throws what none can catch. */
  catchable(error: unknown): DotNetException {
    return catchable(error);
  }

  /** The time in milliseconds that a `DateTime` is, or that is a `TimeSpan` after `now`. */
  instantOf(time: unknown, now: number): number {
    if (time instanceof DateTime) return inUtc(time).epochMs;
    return now + Number((time as TimeSpan).ticks) / ticksPer.Millisecond;
  }

  #names(namespace: string, { file }: Place): Names {
    return new Names(this.#program.registry, { name: namespace, usings: [] }, file);
  }
}
