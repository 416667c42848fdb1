// Compiled C# beside the same functions written by hand in JavaScript: node bench/run.mjs bench/csharp/calls.ts
import { openDotNet } from "../../src/dotnet/index.ts";

const code = `
  public int Primes(int limit) {
    int count = 0;
    for (int n = 2; n < limit; n++) {
      bool isPrime = true;
      for (int d = 2; d * d <= n; d++) if (n % d == 0) { isPrime = false; break; }
      if (isPrime) count++;
    }
    return count;
  }
  public double Interest(double rate) {
    double total = 0;
    for (int day = 0; day < 1000; day++) total = total * (1 + rate / 365) + Math.Sqrt(day);
    return total;
  }
  public int Checksum(string text) {
    int sum = 0;
    for (int i = 0; i < text.Length; i++) sum = (sum * 31 + text[i]) % 9973;
    return sum;
  }
  public string Code(string text) {
    string id = text.Trim().ToUpper();
    return id.IndexOf("-") < 0 ? id : id.Substring(0, id.IndexOf("-")).PadLeft(8, '0') + "/" + id.Length;
  }
  public string Date(string text) { return DateTime.Parse(text).AddDays(30).ToString("dd.MM.yyyy"); }
  public string Price(string text) { return (decimal.Parse(text) * 1.21m).ToString("0.00"); }`;

const sentence = "The quick brown fox jumps over the lazy dog. ".repeat(4);
const cases: [name: string, inputs: unknown[], byHand?: (input: never) => unknown][] = [
  [
    "Primes",
    [1000, 1001],
    (limit: number) => {
      let count = 0;
      for (let n = 2; n < limit; n++) {
        let isPrime = true;
        for (let d = 2; isPrime && d * d <= n; d++) isPrime = n % d !== 0;
        if (isPrime) count++;
      }
      return count;
    },
  ],
  [
    "Interest",
    [0.05, 0.04],
    (rate: number) => {
      let total = 0;
      for (let day = 0; day < 1000; day++) total = total * (1 + rate / 365) + Math.sqrt(day);
      return total;
    },
  ],
  [
    "Checksum",
    [sentence, sentence.toUpperCase()],
    (text: string) => {
      let sum = 0;
      for (let i = 0; i < text.length; i++) sum = (sum * 31 + text.charCodeAt(i)) % 9973;
      return sum;
    },
  ],
  [
    "Code",
    [" ab12-x ", "c7-yz"],
    (text: string) => {
      const id = text.trim().toUpperCase();
      return id.includes("-") ? `${id.slice(0, id.indexOf("-")).padStart(8, "0")}/${id.length}` : id;
    },
  ],
  ["Date", ["2024-02-29T10:00:00", "12/31/2023"]],
  ["Price", ["1450.25", "19.99"]],
];

function nanosecondsPerCall(run: (input: never) => unknown, inputs: readonly unknown[]): number {
  let best = Infinity;
  for (let round = 0; round < 5; round++) {
    const start = performance.now();
    let calls = 0;
    while (performance.now() - start < 100)
      for (let repeat = 0; repeat < 500; repeat++) run(inputs[calls++ & 1] as never);
    best = Math.min(best, ((performance.now() - start) * 1e6) / calls);
  }
  return Math.round(best);
}

const started = performance.now();
const script = (await openDotNet()).script([{ code }]).value!;
const instance = script.compileConstructor().value!();
const compiled = cases.map(([name]) => script.methods(name)[0]!.compile().value!);
console.log(`Loaded and compiled in ${Math.round(performance.now() - started)} ms. Nanoseconds a call:`);
console.table(
  cases.map(([name, inputs, byHand], index) => {
    const run = (input: unknown): unknown => compiled[index]!(instance, input);
    if (byHand && inputs.some((input) => byHand(input as never) !== run(input))) throw new Error(`${name} differs.`);
    return {
      name,
      compiled: nanosecondsPerCall(run, inputs),
      byHand: byHand ? nanosecondsPerCall(byHand, inputs) : "",
    };
  }),
);
