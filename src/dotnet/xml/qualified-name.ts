/** .NET's XmlQualifiedName. */
export class QualifiedName {
  readonly name: string;
  readonly namespace: string;

  constructor(name: string | null = "", namespace: string | null = "") {
    this.name = name ?? "";
    this.namespace = namespace ?? "";
  }

  get isSavedByFields(): boolean {
    return true;
  }

  key(): string {
    return `{${this.namespace}}${this.name}`;
  }

  toString(): string {
    return this.namespace ? `${this.namespace}:${this.name}` : this.name;
  }
}
