// The console shares this file with the command, so it imports nothing but types.
import type { Calls, Route } from "../operations/index.ts";

export type { Calls };

/** The body of every answer that is not a success. */
export interface Problem {
  readonly code: string;
  readonly message: string;
  readonly hint?: string | undefined;
}

/** A browser's session may write only with this header, which no other site can make it send. */
export const sameSiteHeader = "x-waybill-console";

const notTheApi = "The API is not there. It is at the console's address, which ends the node's `ready` line.";

export class ApiError extends Error {
  readonly status: number;
  readonly problem: Problem;

  constructor(status: number, problem: Problem) {
    super(problem.message);
    this.status = status;
    this.problem = problem;
  }
}

export interface ApiTarget {
  /** Of the node. The console leaves it out. */
  readonly url?: string | undefined;
  /** Without one, the browser's session is used. */
  readonly token?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** Calls an operation that answers JSON: `callApi("GET /instances/:id", { id })`. */
export async function callApi<R extends keyof Calls>(
  route: R,
  input: Calls[R]["input"],
  target: ApiTarget = {},
): Promise<Calls[R]["output"]> {
  return (await (await send(route, input, target)).json()) as Calls[R]["output"];
}

/** The address of a GET, such as for a link to a download. */
export function hrefOf<R extends keyof Calls & `GET ${string}`>(route: R, input: Calls[R]["input"]): string {
  return requestOf(route, input).path;
}

export async function send(route: Route, input: object, { url = "", token, signal }: ApiTarget): Promise<Response> {
  const { method, path, body } = requestOf(route, input);
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : { [sameSiteHeader]: "1" };
  if (body !== undefined) headers["content-type"] = "application/json";
  const response = await fetch(url + path, { method, headers, body, signal, redirect: "error" });
  if (response.ok) return response;
  const problem = (await response.json().catch(() => undefined)) as Partial<Problem> | undefined;
  const {
    code = "api.failed",
    message = `The server answered ${response.status}.`,
    hint = response.status === 404 && problem?.code === undefined ? notTheApi : undefined,
  } = problem ?? {};
  throw new ApiError(response.status, { code, message, hint });
}

export function splitRoute(route: Route): { method: string; path: string; hasBody: boolean } {
  const [method, path] = route.split(" ") as [string, string];
  return { method, path: `/api${path}`, hasBody: method !== "GET" && method !== "DELETE" };
}

function requestOf(route: Route, input: object): { method: string; path: string; body?: string } {
  const { method, path: pattern, hasBody } = splitRoute(route);
  const fields = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const path = pattern.replace(/:(\w+)/g, (_, name: string) => {
    const value: unknown = fields.get(name);
    fields.delete(name);
    return encodeURIComponent(String(value));
  });
  if (hasBody) return { method, path, body: JSON.stringify(Object.fromEntries(fields)) };
  const query = new URLSearchParams();
  for (const [name, value] of fields)
    for (const item of [value].flat()) query.append(name, typeof item === "string" ? item : JSON.stringify(item));
  return { method, path: query.size > 0 ? `${path}?${query.toString()}` : path };
}
