import type { Clock, Logger, Services } from "../../base/index.ts";
import type { Embedding } from "../embedding/embedding.ts";
import type { Registry } from "./registry.ts";
import type { Type } from "./type.ts";

/** What a member does. An instance member gets the instance first; an `out` or `ref` argument is a `Ref`. */
// oxlint-disable-next-line typescript/no-explicit-any -- the member's C# signature is what types its arguments
export type Implementation = (...values: any[]) => unknown;

export interface Ref<T> {
  value: T;
}

/** All that compiled code knows of the world. */
export interface Host {
  readonly clock: Clock;
  readonly log: Logger | undefined;
  /** What `ConfigurationManager` gives. */
  readonly settings?: ReadonlyMap<string, string> | undefined;
  readonly services: Services;
  /** For a member that compiles more of the same program as it runs. */
  readonly embedding: () => Embedding;
}

/** What a member can learn when it is compiled. */
export interface Binding extends Host {
  readonly registry: Registry;
  /** The type arguments of the member's type, and then its own. */
  readonly typeArguments: readonly Type[];
  readonly result: Type;
}

export interface BoundImplementation {
  bind(binding: Binding): Implementation;
}

/** For a member that depends on its type arguments, or on the host. */
export function bound(bind: (binding: Binding) => Implementation): BoundImplementation {
  return { bind };
}

/**
 * Members by C# signature: `"static int Parse(string)"`, `"new(int capacity)"`, `"int Count"`, `"set int Count"`,
 * `"T this[int]"`, `"const int MaxValue"`, `"static bool operator ==(Guid, Guid)"`. A parameter whose type ends in `!`
 * refuses null, and a `virtual` member can be overridden in C#.
 */
export type Members = Readonly<Record<string, Implementation | BoundImplementation>>;

/** A .NET type written in TypeScript. If the type exists already, these members are added to it or replace its own. */
export interface TypeDefinition {
  /**
   * The full name, with any type parameters: `System.Collections.Generic.List<T>`. `*.Helper` stands for a class of that
   * name in any namespace, where the application has no such class.
   */
  readonly name: string;
  /** Defaults to "class". A struct must be immutable. */
  readonly kind?: "class" | "struct" | "interface" | "delegate";
  readonly supertypes?: readonly string[];
  /** The JavaScript class of its instances, by which casts and `is` know them. */
  readonly class?: abstract new (...values: never[]) => unknown;
  /** A struct's default value. */
  readonly zero?: unknown;
  readonly members?: Members;
  /** Names what is unsupported in a constant argument, such as a pattern, so that it is found before it runs. */
  readonly unsupportedIn?: (parameter: string, constant: unknown) => string | undefined;
  /** The parameters whose `Type`, or whose object's class, goes through `XmlSerializer`. */
  readonly serializes?: readonly string[];
  /**
   * It is used in place of the application's own source for a class of this name, or of this name in any namespace: for
   * code that projects copy, and that needs Windows.
   */
  readonly supplants?: "name" | "shortName";
  /** Makes it an enum. */
  readonly values?: Readonly<Record<string, number>>;
  readonly isFlags?: boolean;
}

/** An enum whose values count from 0. */
export function enumOf(name: string, names: string): TypeDefinition {
  return { name, values: Object.fromEntries(names.split(" ").map((each, index) => [each, index])) };
}
