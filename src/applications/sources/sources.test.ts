import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../base/test-support/scratch.ts";
import { ApplicationFolder } from "../folder.ts";
import { folderSources } from "../test-support/folder-sources.ts";
import { memorySources, projectText, utf16 } from "../test-support/memory-sources.ts";
import { sourcesAround } from "./sources-around.ts";

test("finds a type through a UTF-16 project with Windows paths in another letter case", () => {
  const sources = folderSources(
    scratchFolder({
      "A/A.btproj": utf16(
        projectText("Acme", ["TYPES %28v1%29\\Order.XSD"]).replace(
          "</ItemGroup>",
          '<Compile Include="AssemblyInfo.cs"/>$&',
        ),
      ),
      "A/AssemblyInfo.cs": '// [assembly: AssemblyVersion("9.9")]\n[assembly: AssemblyVersion("1.2.0.0")]',
      "A/types (v1)/order.xsd": "",
    }),
  );
  const path = "A/types (v1)/order.xsd";
  expect(sources.findType("schema", "Acme.Order, Acme, Version=1.2.0.0", "x.xml")).toBe(path);
  expect(sources.findType("schema", "Acme:1.2.0.0:Acme.Order", "x.xml")).toBe(path);
  expect(sources.findType("map", "Acme.Order", "x.xml")).toBeUndefined();
  expect(sources.typeOf(path)).toEqual({ fullName: "Acme.Order", assembly: "Acme", version: "1.2.0.0" });
  expect(sources.findFile("..\\a\\Types (V1)\\ORDER.xsd", "B/m.btm")).toBe(path);
});

test("reads the 2006 format, where a reference is a GUID", () => {
  const project = (guid, body) =>
    `<VisualStudioProject><BIZTALK ProjectGuid="${guid}"><Build><Settings>
      <ProjectCommon AssemblyName="Old" AssemblyVersion="2.0.0.0"/></Settings></Build>${body}</BIZTALK></VisualStudioProject>`;
  const file = (name) => `<File RelPath="${name}" BuildAction="Compile" Namespace="Old" Type="T"/>`;
  const sources = memorySources({
    "maps/m.btproj": project("{1}", `<Reference Project="{B}"/>${file("m.btm")}`),
    "maps/m.btm": "",
    "a/a.btproj": project("{A}", file("s.xsd")),
    "a/s.xsd": "",
    "b/b.btproj": project("{b}", file("s.xsd")),
    "b/s.xsd": "",
  });
  expect(sources.findType("schema", "Old.T", "maps/m.btm")).toBe("b/s.xsd");
  expect(sources.typeOf("b/s.xsd").version).toBe("2.0.0.0");
});

test("the nearest project wins, and a malformed one harms no other", () => {
  const sources = memorySources({
    "broken.btproj": "<Project",
    ...Object.fromEntries(
      ["one/s", "two/s"].flatMap((at) => [
        [`${at}/p.btproj`, projectText("N", ["T.xsd"])],
        [`${at}/T.xsd`, ""],
      ]),
    ),
  });
  expect(sources.findType("schema", "N.T", "two/bindings/b.xml")).toBe("two/s/T.xsd");
  expect(sources.findType("schema", "N.T", "one/b.xml")).toBe("one/s/T.xsd");
});

test("a file that no project lists goes by its name, if that is unique", () => {
  const sources = memorySources({ "Order.xsd": "", "a/Twin.xsd": "", "b/Twin.xsd": "" });
  expect(sources.findType("schema", "Acme.Order", "m.btm")).toBe("Order.xsd");
  expect(sources.findType("schema", "Acme.Twin", "m.btm")).toBeUndefined();
});

test("leaves out packages, dot-folders, build output and sandboxes, and survives a loop of links", () => {
  const skipped = ["node_modules/a.xsd", ".git/a.xsd", "p/bin/a.xsd", "try/store.db", "try/in/a.xsd", "try/out/a.xsd"];
  const folder = scratchFolder(Object.fromEntries([...skipped, "p/p.btproj", "bin/a.xsd"].map((path) => [path, ""])));
  symlinkSync(folder, join(folder, "p/loop"));
  expect(folderSources(folder).paths()).toEqual(["bin/a.xsd", "p/p.btproj"]);
});

test("around one file are its project, its references and its siblings, up to the top of the repository", () => {
  const folder = scratchFolder({
    "repo/.git/HEAD": "",
    "repo/app/Maps/Maps.btproj": projectText("Maps", ["in\\M.btm"], ["..\\..\\..\\far\\Far.btproj"]),
    "repo/app/Maps/in/M.btm": "",
    "repo/app/Schemas/S.btproj": projectText("Near", ["S.xsd"]),
    "repo/app/Schemas/S.xsd": "near",
    "far/Far.btproj": projectText("Far", ["F.xsd"]),
    "far/F.xsd": "far",
    "other/O.btproj": projectText("Other", ["O.xsd"]),
    "other/O.xsd": "",
  });
  const { sources, path } = sourcesAround(join(folder, "repo/app/Maps/in/M.btm"));
  expect(sources.typeOf(path).fullName).toBe("Maps.M");
  expect(String(sources.read(sources.findType("schema", "Near.S", path)))).toBe("near");
  expect(String(sources.read(sources.findType("schema", "Far.F", path)))).toBe("far");
  expect(sources.findType("schema", "Other.O", path)).toBeUndefined();
  expect(sources.paths()).toContain(path);
});

test("a reference to an installed assembly leads to the project of that name beside the application", () => {
  const references = '<Reference Include="Shared, Version=1.0.0.0"/><Reference Include="Tools"/>$&';
  const root = scratchFolder({
    "repository/App/App.btproj": projectText("App", []).replace("</ItemGroup>", references),
    "repository/Common/Shared.btproj": projectText("Shared", ["Order.xsd"]),
    "repository/Common/Order.xsd": "",
    "repository/Code/Tools.csproj": '<Project><ItemGroup><Compile Include="Tax.cs"/></ItemGroup></Project>',
    "repository/Code/Tax.cs": "",
    "repository/Other/Other.btproj": projectText("Other", ["Order.xsd"]),
    "repository/Other/Order.xsd": "",
  });
  const { sources } = new ApplicationFolder({ folder: join(root, "repository/App"), environment: {} }).workspace;
  expect(sources.paths()).toEqual(["../Code/Tax.cs", "../Common/Order.xsd", "App.btproj"]);
});

test("a reference never leads into the repository next door, even where neither has a .git", () => {
  const root = scratchFolder({
    "ours/.gitattributes": "",
    "ours/App/App.btproj": projectText("App", []).replace("</ItemGroup>", '<Reference Include="Shared"/>$&'),
    "theirs/Shared.btproj": projectText("Shared", ["Order.xsd"]),
    "theirs/Order.xsd": "",
  });
  const { sources } = new ApplicationFolder({ folder: join(root, "ours/App"), environment: {} }).workspace;
  expect(sources.paths()).toEqual(["App.btproj"]);
});
