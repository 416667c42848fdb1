import { mask, masked, secretEndings } from "../../sso/index.ts";

const literal = /@(?:"[^"]*")+|"(?:[^"\\\n]|\\.)*"/g;
/** As in `password = ` and `order(FTP.Password) = `. */
const afterSecretName = new RegExp(`(?:${secretEndings})\\d*\\)?\\s*[!=]?=\\s*$`, "i");
const longestLead = 200;

/** Code without the passwords in its strings, as far as names tell them. */
export function shownCode(code: string): string {
  return code.replace(literal, (text, at: number) =>
    afterSecretName.test(code.slice(Math.max(0, at - longestLead), at))
      ? `"${mask}"`
      : `${masked("", text.slice(0, -1))}"`,
  );
}
