import { setImmediate as nextTurn } from "node:timers/promises";
import fastifyCookie from "@fastify/cookie";
import fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from "fastify";
import { Access, guessWindowMs, type OidcSettings } from "../access/index.ts";
import { WaybillError, type Logger } from "../base/index.ts";
import { operations, type OperationContext } from "../operations/index.ts";
import { addConsolePages, securityHeaders } from "./console-pages.ts";
import { addLoginRoutes } from "./login-routes.ts";
import { openApiDocument } from "./openapi.ts";
import { addOperationRoute } from "./operation-routes.ts";
import { answerTo } from "./problems.ts";
import { Sessions } from "./sessions.ts";

export interface ApiOptions {
  readonly context: Omit<OperationContext, "caller">;
  readonly log: Logger;
  /** The address that browsers use, with no path. */
  readonly consoleUrl: string;
  readonly consoleFolder: string;
  readonly oidc?: OidcSettings | undefined;
  /** The addresses of the proxies whose X-Forwarded-For is believed. */
  readonly trustedProxies?: string | undefined;
}

/**
 * The REST API and the console's pages. It listens on nothing: `routing` takes the requests. It is made while messages
 * flow, so it gives way between its steps.
 */
export async function createApp(options: ApiOptions): Promise<FastifyInstance> {
  const { context, log, consoleUrl } = options;
  const access = new Access(context);
  const sessions = new Sessions(access, consoleUrl);
  const headers = securityHeaders(consoleUrl);

  function answerError(error: unknown, { method, routeOptions }: FastifyRequest, reply: FastifyReply): FastifyReply {
    const answer = answerTo(error, routeOptions.bodyLimit);
    if (!answer) log.error({ err: error }, `${method} ${routeOptions.url} failed.`);
    if (answer?.status === 401) reply.header("www-authenticate", "Bearer");
    if (answer?.status === 429) reply.header("retry-after", guessWindowMs / 1_000);
    const problem = answer?.problem ?? { code: "unexpected", message: "It failed, and the node's log says why." };
    return reply
      .code(answer?.status ?? 500)
      .type("application/json")
      .send(problem);
  }

  const app = fastify({
    trustProxy: options.trustedProxies,
    // A HEAD would use up a login link, and be audited as the reading of a body.
    exposeHeadRoutes: false,
    // A path that cannot be decoded reaches neither the hooks nor the error handler.
    frameworkErrors: (error, request, reply) => void answerError(error, request, reply.headers(headers)),
    routerOptions: { maxParamLength: 2_048 },
    // Operations check their own input. Without these, fastify would load compilers of JSON Schema that no route uses.
    schemaController: { compilersFactory: { buildValidator: noCompiler, buildSerializer: noCompiler } },
  });
  await nextTurn();
  takeOnlyJson(app);
  await app.register(fastifyCookie);
  app.addHook("onRequest", async (_request, reply) => void reply.headers(headers));

  app.setErrorHandler(answerError);

  const contextOf = async (request: FastifyRequest): Promise<OperationContext> => ({
    ...context,
    caller: await sessions.callerOf(request),
  });
  for (const operation of operations) addOperationRoute(app, operation, contextOf);
  await nextTurn();
  addLoginRoutes(app, access, sessions, options);

  const afterLogin = { onRequest: (request: FastifyRequest) => sessions.callerOf(request) };
  let document: object | undefined;
  app.get("/api/openapi.json", afterLogin, () => (document ??= openApiDocument(operations)));
  for (const path of ["/api", "/api/*"]) app.all(path, afterLogin, unknownRoute);
  await addConsolePages(app, options.consoleFolder);
  await app.ready();
  return app;
}

/** Many clients name the type on every request, and fastify would refuse those that have no body, such as a DELETE. */
function takeOnlyJson(app: FastifyInstance): void {
  const parse = app.getDefaultJsonParser("error", "error");
  app.removeAllContentTypeParsers();
  app.addContentTypeParser<string>("application/json", { parseAs: "string" }, (request, text, done) =>
    text === "" ? done(null) : parse(request, text, done),
  );
}

function noCompiler(): never {
  throw new Error("No route has a JSON Schema.");
}

function unknownRoute(): never {
  throw new WaybillError("route.unknown", {
    message: "The API has no such route.",
    hint: "/api/openapi.json lists those that it has.",
  });
}
