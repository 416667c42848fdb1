import fc, { type Arbitrary } from "fast-check";

/** The jumps that can be written at a place. */
type Jumps = readonly string[];

const lazily = (make: () => Arbitrary<string>) => fc.constant(0).chain(make);
const variable = fc.constantFrom("a", "b", "box.n", "alias.n", "list[0]");

/** A template whose holes are arbitraries. */
function code(text: TemplateStringsArray, ...holes: (Arbitrary<string> | string)[]) {
  const filled = holes.map((hole) => (typeof hole === "string" ? fc.constant(hole) : hole));
  return fc.tuple(...filled).map((parts) => String.raw({ raw: text }, ...parts));
}

function expression(depth: number): Arbitrary<string> {
  const leaf = fc.oneof(
    variable,
    fc.constantFrom("0", "1", "2", "7", "null", "undefined", "a++", "--box.n", "list.length"),
  );
  if (depth === 0) return leaf;
  const inner = lazily(() => expression(depth - 1));
  return fc.oneof(
    leaf,
    code`(${inner} ${fc.constantFrom("+", "-", "*", "<", "===", "&&", "||", "??", ",")} ${inner})`,
    code`(${inner} ? ${inner} : ${inner})`,
    code`(${variable} ${fc.constantFrom("=", "+=", "-=", "||=", "&&=", "??=")} ${inner})`,
    code`(await flow.run("Work", () => ${fc.constantFrom("a", "box.n", "3", "null")}))`,
    code`(await flow.scope("Scope", async () => { b++; await flow.delay(1); return ${inner}; }))`,
    code`Math.max(${inner}, ...list, ${inner})`,
    code`list.push(${inner}, ${inner})`,
    code`Object.values({ a, ...box, x: ${inner}, y: [${inner}] }).join().length`,
    code`\`\${${inner}}\${${inner}}\`.length`,
  );
}

function block(depth: number, jumps: Jumps): Arbitrary<string> {
  return fc.array(statement(depth, jumps), { minLength: 1, maxLength: 3 }).map((all) => `{\n${all.join("\n")}\n}`);
}

function statement(depth: number, jumps: Jumps): Arbitrary<string> {
  const value = expression(2);
  const simple = fc.oneof(
    code`await flow.send("Out", flow.raw(String([${value}, a, b, box.n])));`,
    code`${variable} = ${value};`,
    fc.constant("await flow.delay(1);"),
    code`if (${value}) ${fc.constantFrom(...jumps, "throw a;", "throw new RangeError(`r${b}`);")}`,
  );
  if (depth === 0) return simple;
  const within = (...more: Jumps) => lazily(() => block(depth - 1, [...jumps, ...more]));
  const [inner, label] = [within(), `l${depth}`];
  const round = within("break;", "continue;", `break ${label};`, `continue ${label};`);
  const caught = code`catch (error) { await flow.delay(1); await flow.send("Out", flow.raw(String(error))); ${inner} }`;
  return fc.oneof(
    simple,
    code`if (${value}) ${inner} else ${inner}`,
    code`${label}: for (let i = 0; i < 2; i++) { b += i; ${round} }`,
    code`${label}: for (const [key, item] of new Map([[1, ${value}], [2, b]])) { ${round} a += key + item; }`,
    code`${label}: for (const key in { x: 1, yy: 2 }) { ${round} b += key.length; }`,
    code`{ let n = 0; ${label}: while (n++ < 2 && (${value}, true)) ${round} }`,
    code`{ let n = 0; ${label}: do ${round} while ((${value}, ++n < 2)); }`,
    code`switch (${value}) { case 0: ${within("break;")} case 1: case a: ${inner} break; default: ${inner} case 7: ${inner} }`,
    code`try ${inner} ${caught}`,
    code`try ${inner} finally ${inner}`,
    code`try ${inner} ${caught} finally ${inner}`,
    code`{ const { n: old = 4 } = box; { let a = old; ${inner} b = a; } }`,
    code`{ const bump = () => (a += 2); bump(); b = bump(); }`,
    code`list.push(...await flow.each([a, 5], async (item, index) => { ${lazily(() => block(depth - 1, ["return;", "return item;"]))} return index; }, { concurrency: 1 }));`,
    code`a = await flow.scope("Part", async () => ${lazily(() => block(depth - 1, ["return;", "return b;"]))});`,
  );
}

/** Bodies of orchestrations that always end, and say what they see. */
export const programs = code`let a = 1, b = 2; const box = { n: 3 }, alias = box, list = [4];
try { ${block(3, ["return;"])} ${block(3, ["return;"])} }
catch (error) { await flow.send("Out", flow.raw("caught " + error)); }
finally { await flow.delay(1); await flow.send("Out", flow.raw(String([a, b, alias.n, list]))); }`;
