import { defineAdapter, invalidIf, type SettingProblem } from "../definition.ts";
import { loadTls } from "../http/credentials.ts";
import { shownUrl } from "./broker.ts";
import { consume } from "./consumer.ts";
import { Publisher } from "./publisher.ts";
import { receiveSettings, sendSettings, type AmqpSendSettings, type ConnectionSettings } from "./settings.ts";

const transportType = "AMQP";

function lintConnection({ url, tls }: ConnectionSettings): SettingProblem[] {
  return invalidIf(
    tls && !/^amqps/i.test(url),
    "tls",
    "An amqp:// URL is not encrypted. Write amqps://, or remove tls.",
  );
}

function lintDestination({ queue, exchange, routingKey }: AmqpSendSettings): SettingProblem[] {
  return [
    ...invalidIf(!queue === !exchange, "queue", "Give either a queue or an exchange."),
    ...invalidIf(queue && routingKey, "routingKey", "A routing key goes with an exchange, not with a queue."),
  ];
}

const preflightOf =
  ({ tls }: ConnectionSettings) =>
  async (baseFolder: string): Promise<unknown> =>
    tls && loadTls(tls, baseFolder);

export const amqpAdapter = defineAdapter({
  name: "amqp",
  summary: "Takes from and publishes to an AMQP 0-9-1 broker, such as RabbitMQ.",
  receive: {
    settings: receiveSettings,
    lint: lintConnection,
    source: ({ url, queue }) => ({ place: `${shownUrl(url)}/${queue}` }),
    endpoint: (settings) => ({
      transportType,
      address: `${shownUrl(settings.url)}/${settings.queue}`,
      polls: false,
      preflight: preflightOf(settings),
      receive: (services) => consume(settings, services),
    }),
  },
  send: {
    settings: sendSettings,
    lint: (settings) => [...lintConnection(settings), ...lintDestination(settings)],
    endpoint: (settings) => ({
      transportType,
      address: `${shownUrl(settings.url)}/${settings.queue ?? settings.exchange}`,
      preflight: preflightOf(settings),
      open: async (services) => new Publisher(settings, services),
    }),
  },
});
