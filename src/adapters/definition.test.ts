import fc from "fast-check";
import { expect, test } from "vitest";
import { Context } from "../messages/index.ts";
import { fileAdapter } from "./file/file-adapter.ts";
import { compareMasks, maskMatcher } from "./folders/masks.ts";
import { httpAdapter } from "./http/http-adapter.ts";
import { builtInAdapters, dynamicEndpoints, field, rivalry, translateBinding } from "./index.ts";

const translate = (direction, address, options) => translateBinding(direction, address, Object.entries(options));

test("ADP-01 ADP-05 reads a FILE binding, and asks for an overlay in place of its Windows path", () => {
  const options = { FileMask: "*.txt", BatchSize: 5, RenameReceivedFiles: true, Password: null };
  const { settings, problems } = translate(fileAdapter.receive, "C:\\Drop\\In\\*.txt", options);
  expect([settings, problems]).toEqual([{ folder: "C:\\Drop\\In", mask: "*.txt", pollEvery: "60000ms" }, []]);
  const lint = fileAdapter.receive.lint(fileAdapter.receive.settings.parse(settings), { twoWay: false });
  expect(lint).toMatchObject(process.platform === "win32" ? [] : [{ code: "file.windows-path", needsOverlay: true }]);
});

test("ADP-01 names each option that is set and not supported", () => {
  const options = { UseSSO: false, UseProxy: true, AuthenticationScheme: "Kerberos", Certificate: "", Novel: 1 };
  const { problems } = translate(httpAdapter.send, "http://partner.example/in", options);
  expect(problems.map(({ symbol }) => symbol)).toEqual(["ProxyName", "AuthenticationScheme", "Novel"]);
});

test("PORT-16 the prefix picks the adapter, and the context gives its settings", () => {
  const resolve = dynamicEndpoints(builtInAdapters);
  const plain = resolve("FILE:///srv/out/a.xml", new Context());
  expect(plain).toMatchObject({ transportType: "FILE", address: "/srv/out/a.xml" });
  expect(resolve("FILE:///srv/out/a.xml", new Context())).toBe(plain);
  expect(resolve("FILE:///srv/out/a.xml", new Context().write("FILE.CopyMode", 0))).not.toBe(plain);
  expect(resolve("https://u:p@partner.example/in?key=1", new Context()).address).toBe("https://partner.example/in");
  for (const address of ["gopher://x", "nowhere", "file:///srv/out/../a.xml", "http://"]) {
    expect(() => resolve(address, new Context())).toThrow(expect.objectContaining({ code: "adapter.bad-address" }));
  }
});

test("two locations may not share a route, and are warned of masks that overlap", () => {
  const route = (path) => httpAdapter.receive.source({ route: path }, "/app");
  const folder = (path, mask) => fileAdapter.receive.source({ folder: path, mask }, "/app");
  expect(rivalry(route("/Orders/"), route("/orders"), "A")?.kind).toBe("invalid");
  expect(rivalry(folder("in", "*.xml"), folder("./in/", "*.XML"), "A")?.kind).toBe("invalid");
  expect(rivalry(folder("in", "a*"), folder("in", "*.xml"), "A")?.kind).toBe("warning");
  expect(rivalry(folder("in", "*.txt"), folder("in", "*.xml"), "A")).toBeUndefined();
});

test("masks match as their regular expressions do, and two that match one name are not apart", () => {
  const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 5 });
  const mask = text("a", "B", "*", "?");
  const property = fc.property(mask, mask, text("A", "b"), (left, right, name) => {
    const pattern = new RegExp(`^${left.replaceAll("?", ".").replaceAll("*", ".*")}$`, "i");
    expect(maskMatcher(left)(name)).toBe(pattern.test(name));
    if (pattern.test(name) && maskMatcher(right)(name)) expect(compareMasks(left, right)).not.toBe("apart");
  });
  fc.assert(property, { seed: 1, numRuns: 2_000 });
});

test("durations and sizes are read with their units", () => {
  const read = (kind, values) => values.map((value) => kind("").safeParse(value).data);
  expect(read(field.duration, ["5m", "1.5 s", 0, 5, "soon"])).toEqual([300_000, 1_500, 0, undefined, undefined]);
  expect(read(field.size, ["2kb", 10, "-1"])).toEqual([2_048, 10, undefined]);
});

test.each([
  [{ folder: "~/out" }, "file.unexpanded-folder", "${HOME}"],
  [{ folder: "$DATA/out" }, "file.unexpanded-folder", "${NAME}"],
  [{ folder: "archive/%datetime%" }, "file.unexpanded-folder", "fileName"],
  [{ folder: "~old/100%", fileName: "%MessageId%.xml" }, "file.unknown-macro", "write %MessageID%"],
])("FILE says what %j will not do", (written, code, remedy) => {
  expect(fileAdapter.send.lint(fileAdapter.send.settings.parse(written), { twoWay: false })).toMatchObject([
    { code, message: expect.stringContaining(remedy) },
  ]);
});
