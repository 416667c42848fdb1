import { errorFromWire, errorToWire, WaybillError, type WireError } from "./errors.ts";

/** One kind of question that compiled code may ask its node. Requests and answers are data that `structuredClone` keeps. */
export interface Service<Request, Answer> {
  /** For people too, such as `database query`. */
  readonly name: string;
  /** Asking changes nothing, and only an operator changes the answer. So one answer serves all work that has come by then. */
  readonly isSteady?: boolean;
  /** Never set: it carries the types. */
  readonly signature?: (request: Request) => Answer;
}

/** How C#, maps and rules, which are synchronous, reach what lies outside them. */
export interface Services {
  /** Blocks until there is an answer, and throws what the handler throws. */
  call<Request, Answer>(service: Service<Request, Answer>, request: Request): Answer;
}

export interface Caller {
  /** The same object for each call of one process, and aborted when that ends: whatever was held for it must be let go. */
  readonly gone: AbortSignal;
}

export interface ServiceHandler {
  readonly name: string;
  answer(request: unknown, caller: Caller): unknown;
}

export function defineService<Request, Answer>(name: string, { isSteady = false } = {}): Service<Request, Answer> {
  return { name, isSteady };
}

/** Keeps the answers of steady services until it is told that work has come which is newer than they are. */
export class RememberingServices implements Services {
  readonly #services: Services;
  readonly #answers = new Map<string, unknown>();

  constructor(services: Services) {
    this.#services = services;
  }

  call<Request, Answer>(service: Service<Request, Answer>, request: Request): Answer {
    if (!service.isSteady) return this.#services.call(service, request);
    const question = service.name + JSON.stringify(request);
    if (!this.#answers.has(question)) this.#answers.set(question, this.#services.call(service, request));
    return this.#answers.get(question) as Answer;
  }

  forget(): void {
    this.#answers.clear();
  }
}

export function handlerOf<Request, Answer>(
  { name }: Service<Request, Answer>,
  answer: (request: Request, caller: Caller) => Answer | Promise<Answer>,
): ServiceHandler {
  return { name, answer };
}

export function handlerNamed(handlers: readonly ServiceHandler[], name: string): ServiceHandler {
  const handler = handlers.find((one) => one.name === name);
  if (handler) return handler;
  throw new WaybillError("service.unavailable", {
    message: `This code needs a ${name}, which is not available here.`,
    hint: "Run it in a node, with `waybill dev` or `waybill run`.",
  });
}

/** For code that runs beside its handlers, each of which must answer at once. */
export function localServices(handlers: readonly ServiceHandler[]): Services {
  const caller = { gone: new AbortController().signal };
  return {
    call: <Request, Answer>({ name }: Service<Request, Answer>, request: Request) =>
      handlerNamed(handlers, name).answer(request, caller) as Answer,
  };
}

export type ServiceQuestion = readonly [name: string, request: unknown];
export type ServiceReply = { readonly answer?: unknown; readonly error?: WireError };

/** For code whose handlers are in another thread or process. `ask` blocks until that has sent what `replyTo` gave. */
export function remoteServices(ask: (question: ServiceQuestion) => ServiceReply): Services {
  return {
    call<Request, Answer>({ name }: Service<Request, Answer>, request: Request): Answer {
      const { answer, error } = ask([name, request]);
      if (error) throw errorFromWire(error);
      return answer as Answer;
    },
  };
}

export async function replyTo(
  [name, request]: ServiceQuestion,
  handlers: readonly ServiceHandler[],
  caller: Caller,
): Promise<ServiceReply> {
  try {
    return { answer: await handlerNamed(handlers, name).answer(request, caller) };
  } catch (error) {
    return { error: errorToWire(error) };
  }
}
