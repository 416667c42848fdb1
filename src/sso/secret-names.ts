/** The endings of names that hold secrets, for where no schema says which do. */
export const secretEndings =
  "password|passwd|pwd|passphrase|secret|(?<!publickey)token|api_?key|access_?key|account_?key";

const secretName = new RegExp(`(${secretEndings})\\d*$`, "i");

/**
 * A password inside a longer text: in a connection string, or before the host of a URL. It looks ahead before it looks
 * back, or each space of a padded text would cost all those before it.
 */
export const embeddedSecret =
  /(?=[^;\s])(?<=\b(?:password|pwd|\w*(?:access|account)key) *= *)[^;\r\n]+|(?<=:\/\/[^\s/:@]*:)[^\s/@]+(?=@)/gi;

export function isSecretName(name: string): boolean {
  return secretName.test(name);
}

/** The parts of a named value that are secret, as far as can be told. */
export function secretsIn(name: string, value: string): string[] {
  return isSecretName(name) ? [value] : (value.match(embeddedSecret) ?? []);
}

/** What BizTalk writes in the place of a password. */
export const mask = "******";

export function masked(name: string, value: string): string {
  return isSecretName(name) ? mask : value.replace(embeddedSecret, mask);
}

/** The secrets among a process's variables. `PWD` is the shell's folder. */
export function secretsInEnvironment(environment: NodeJS.ProcessEnv): string[] {
  return Object.entries(environment).flatMap(([name, value = ""]) =>
    /^(OLD)?PWD$/.test(name) ? [] : secretsIn(name, value),
  );
}
