import { WaybillError } from "../../base/index.ts";
import { DotNetException, type Embedding } from "../../dotnet/index.ts";
import { bodyOf, Context, mainBody, type Message } from "../../messages/index.ts";
import { HeldMessage } from "../engine/values.ts";
import type { Language, Problem } from "../model.ts";
import { xlangException } from "./contents.ts";
import { baseTypes, soapException } from "./library.ts";

const exceptionNames = {
  timeout: "TimeoutException",
  unrouted: "PersistenceException",
  correlation: "CorrelationViolationException",
  misuse: "XLANGsException",
  "unexpected-reply": "UnexpectedMessageTypeException",
  undelivered: "DeliveryFailureException",
} as const;

/** The engine's problems as .NET exceptions, and .NET objects as saved state. */
export class XlangLanguage implements Language {
  readonly dropsUnsaved = true;
  readonly #embedding: Embedding;
  /** A typed fault's message, with its context, for as long as its exception has not been saved. */
  readonly #replies = new WeakMap<DotNetException, HeldMessage>();

  constructor(embedding: Embedding) {
    this.#embedding = embedding;
  }

  exceptionFor(problem: Problem): DotNetException {
    const exception =
      problem.kind === "fault" || problem.kind === "request-failed"
        ? new DotNetException(soapException, problem.message)
        : xlangException(exceptionNames[problem.kind], problem.message);
    if (problem.kind === "fault") {
      this.#replies.set(exception, problem.reply);
      Object.assign(exception.details, { FaultName: problem.name, Fault: textOf(problem.reply) });
    } else if ("notice" in problem) {
      const { context } = problem.notice;
      Object.assign(exception.details, {
        Fault: textOf(problem.notice),
        Actor: context.text("BTS.AckOutboundTransportLocation") ?? null,
        ErrorDescription: problem.message,
        ErrorCode: context.text("BTS.AckFailureCode") ?? null,
        ErrorCategory: context.text("BTS.AckFailureCategory") ?? null,
        NAckID: context.text("BTS.AckID") ?? null,
      });
    }
    return exception;
  }

  isFault(exception: unknown, name: string): boolean {
    return (exception as DotNetException).details["FaultName"] === name;
  }

  faultMessageOf(exception: DotNetException): HeldMessage {
    const parts = [{ name: "body", body: bodyOf(exception.details["Fault"] as string) }];
    return this.#replies.get(exception) ?? new HeldMessage({ context: new Context(), parts });
  }

  caught(error: unknown): DotNetException {
    if (error instanceof RangeError) return new DotNetException("System.Exception", this.#embedding.describe(error));
    if (!(error instanceof WaybillError)) return this.#embedding.catchable(error);
    const family = error.code.split(".")[0];
    const type = family === "xml" ? "Xml.XmlException" : family === "xpath" ? "Xml.XPath.XPathException" : "Exception";
    return new DotNetException(`System.${type}`, textOfError(error));
  }

  describe(exception: unknown): string {
    return this.#embedding.describe(exception);
  }

  retryAsked(exception: unknown): { afterMs: number | undefined } | undefined {
    const { typeName, details } = exception as DotNetException;
    if (typeName !== `${baseTypes}.RetryTransactionException` && typeName !== `${baseTypes}.PersistenceException`)
      return undefined;
    return { afterMs: details["DelayFor"] ? this.#embedding.instantOf(details["DelayFor"], 0) : undefined };
  }

  save(objects: readonly unknown[]): unknown {
    try {
      return this.#embedding.objects.save(objects);
    } catch (error) {
      if (!(error instanceof DotNetException)) throw error;
      throw new WaybillError("orchestration.not-serializable", {
        message: `The instance cannot be saved. ${error.message}`,
        hint: "Keep such an object inside an atomic scope that does not wait.",
      });
    }
  }

  restore(saved: unknown): unknown[] {
    return this.#embedding.objects.restore(saved);
  }
}

function textOf(message: Message): string {
  return mainBody(message).bytes?.toString() ?? "";
}

function textOfError({ message, hint }: WaybillError): string {
  return hint ? `${message} ${hint}` : message;
}

/** Runs a map or a pipeline. A fault in its input or its code becomes the exception that BizTalk would throw. */
export async function failingAs<T>(typeName: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof WaybillError) || error.blame === "environment") throw error;
    throw new DotNetException(typeName, textOfError(error));
  }
}
