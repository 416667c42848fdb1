type Actions<Module> = {
  readonly [Name in keyof Module]: Module[Name] extends (...given: infer Given) => unknown
    ? (...given: Given) => Promise<void>
    : never;
};

/** Stands in for the functions of a module, and loads it when one is called. So a command pays only for its own code. */
export function lazily<Module extends object>(load: () => Promise<Module>): Actions<Module> {
  const action =
    (name: keyof Module) =>
    async (...given: unknown[]): Promise<void> => {
      const module = await load();
      await (module[name] as (...given: unknown[]) => unknown)(...given);
    };
  return new Proxy({} as Actions<Module>, { get: (_, name) => action(name as keyof Module) });
}
