export type TypeKind = "schema" | "map" | "pipeline" | "orchestration";

/** The .NET identity that a project gives to one of its files. */
export interface DotNetType {
  /** Namespace and name, such as `Orders.Schemas.Order`. */
  readonly fullName: string;
  readonly assembly: string | undefined;
  readonly version: string | undefined;
}

/**
 * The files of an application, from a folder or a stored bundle. Compilers read through this and never through `fs`.
 * A path is relative to the application's root and uses `/`.
 */
export interface Sources {
  /** Every file, outside `node_modules` and dot-folders, in sorted order. */
  paths(): readonly string[];
  read(path: string): Buffer;
  /** The file that `from` names by a relative path, which may have backslashes and any letter case. */
  findFile(relativePath: string, from: string): string | undefined;
  /** The file of a .NET type, whose name may be assembly-qualified. The project nearest to `from` wins. */
  findType(kind: TypeKind, typeName: string, from: string): string | undefined;
  typeOf(path: string): DotNetType | undefined;
}

/** Sorts by how much of their files' paths the items share with `from`. */
export function nearestTo<T>(
  from: string | undefined,
  items: readonly T[],
  fileOf: (item: T) => string | undefined,
): T[] {
  const steps = from?.split("/") ?? [];
  const shared = (item: T): number =>
    [...(fileOf(item)?.split("/") ?? []), ""].findIndex((step, index) => step !== steps[index]);
  return items.toSorted((a, b) => shared(b) - shared(a));
}
