// Text for URLs, markup and paths. Path only works on names, and never looks at a disk.
import { win32 } from "node:path";
import { unescape } from "node:querystring";
import { DotNetException } from "../runtime/exceptions.ts";
import { charsOf } from "../runtime/objects.ts";
import type { Members, TypeDefinition } from "../types/definition.ts";
import { each } from "./members.ts";

type Change = (text: string) => string;

/** Static methods from text to text, which give null for null. */
function changes(methods: Readonly<Record<string, Change>>): Members {
  return each(Object.entries(methods), ([name, change]) => ({
    [`static string ${name}(string)`]: (text: string | null) => (text === null ? null : change(text)),
  }));
}

function percentEncoder(unsafe: RegExp, isUpper = true): Change {
  return (text) =>
    text.replace(unsafe, (run) =>
      Buffer.from(run).toString("hex")[isUpper ? "toUpperCase" : "toString"]().replace(/../g, "%$&"),
    );
}

const entities: Readonly<Record<string, string>> = { "<": "lt", ">": "gt", "&": "amp", '"': "quot", "'": "apos" };
// The names that HTML gives to the characters from U+00A0.
const latinNames = (
  "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 sup3 acute micro para middot cedil sup1 ordm raquo " +
  "frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute " +
  "Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc euml " +
  "igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc uuml yacute thorn yuml"
).split(" ");
const charactersByEntity = new Map([
  ...Object.entries(entities).map(([character, name]) => [name, character] as const),
  ...latinNames.map((name, index) => [name, String.fromCharCode(0xa0 + index)] as const),
  ...Object.entries({
    euro: "€",
    ndash: "–",
    mdash: "—",
    lsquo: "‘",
    rsquo: "’",
    ldquo: "“",
    rdquo: "”",
    bull: "•",
    hellip: "…",
    trade: "™",
  }),
]);

function webMembers(isUpper: boolean): Members {
  const encode = percentEncoder(/[^\w!()*. -]+/g, isUpper);
  return changes({
    UrlEncode: (text) => encode(text).replaceAll(" ", "+"),
    UrlDecode: (text) => unescape(text.replaceAll("+", " ")),
    HtmlEncode: (text) =>
      text.replace(
        /[<>&"'\u00a0-\u00ff\u{10000}-\u{10ffff}]/gu,
        (found) => `&${(found !== "'" && entities[found]) || `#${found.codePointAt(0)}`};`,
      ),
    HtmlDecode: (text) =>
      text.replace(/&(?:#(\d{1,6}|x[\da-f]{1,5})|(\w+));/gi, (whole, code?: string, name?: string) =>
        code ? String.fromCodePoint(Number(`0${code}`)) : (charactersByEntity.get(name!) ?? whole),
      ),
  });
}

const fileName: Change = (path) => path.slice(path.search(/[^\\/:]*$/));
const withoutExtension: Change = (path) => path.replace(/\.[^\\/:.]*$/, "");

function parseUri(text: string): URL {
  if (!URL.canParse(text))
    throw new DotNetException(
      "System.UriFormatException",
      "Invalid URI: The format of the URI could not be determined.",
    );
  return new URL(text);
}

export const escapingTypes: readonly TypeDefinition[] = [
  { name: "System.Net.WebUtility", members: webMembers(true) },
  { name: "System.Web.HttpUtility", members: webMembers(false) },
  {
    name: "System.Security.SecurityElement",
    members: changes({ Escape: (text) => text.replace(/[<>&"']/g, (found) => `&${entities[found]};`) }),
  },
  {
    name: "System.Uri",
    class: URL,
    members: {
      ...changes({
        EscapeDataString: percentEncoder(/[^\w.~-]+/g),
        EscapeUriString: percentEncoder(/[^\w.~:/?#[\]@!$&'()*+,;=-]+/g),
        UnescapeDataString: unescape,
      }),
      "new(string! uriString)": parseUri,
      "string AbsoluteUri": (self: URL) => self.href,
      "string Scheme": (self: URL) => self.protocol.slice(0, -1),
      "string Host": (self: URL) => self.hostname,
      "string Authority": (self: URL) => self.host,
      "int Port": (self: URL) => Number(self.port || ({ "http:": 80, "https:": 443, "ftp:": 21 }[self.protocol] ?? -1)),
      "string AbsolutePath": (self: URL) => self.pathname,
      "string PathAndQuery": (self: URL) => self.pathname + self.search,
      "string Query": (self: URL) => self.search,
      "string[] Segments": (self: URL) => self.pathname.split(/(?<=\/)/),
    },
  },
  {
    name: "System.IO.Path",
    members: {
      ...changes({
        GetFileName: fileName,
        GetFileNameWithoutExtension: (path) => withoutExtension(fileName(path)),
        GetExtension: (path) => /\.[^\\/:.]+$/.exec(path)?.[0] ?? "",
        // A path from a server that is not Windows keeps its slashes.
        GetDirectoryName: (path) => (fileName(path) === path ? "" : win32.dirname(`${path}x`)),
      }),
      "static string ChangeExtension(string! path, string extension)": (path: string, extension: string | null) =>
        withoutExtension(path) + (extension?.replace(/^\.?/, ".") ?? ""),
      "static bool HasExtension(string)": (path: string | null) => /\.[^\\/:.]+$/.test(path ?? ""),
      "static string Combine(params string[]! paths)": (paths: string[]) =>
        paths.reduce(
          (all, path) =>
            all === "" || /^([\\/]|\w:)/.test(path)
              ? path
              : all + (path === "" || /[\\/:]$/.test(all) ? "" : all.startsWith("/") ? "/" : "\\") + path,
          "",
        ),
      "static char DirectorySeparatorChar": () => 92,
      "static char[] GetInvalidFileNameChars()": () => [
        ...charsOf('"<>|:*?\\/'),
        ...Array.from({ length: 32 }, (_, code) => code),
      ],
    },
  },
];
