export type { Cursor } from "../syntax/cursor.ts";
export type { Expression, TypeSyntax } from "../syntax/tree.ts";
export type { Type } from "../types/type.ts";
export type { Dialect, Hosted, Operation } from "./dialect.ts";
export type { Embedding } from "./embedding.ts";
export type { Objects } from "./objects.ts";
export type { EmbeddedParser } from "./parser.ts";
export type { FieldForm, TextForm } from "./text-forms.ts";
