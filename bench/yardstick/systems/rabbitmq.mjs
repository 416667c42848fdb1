// RabbitMQ: a durable classic queue, persistent messages, publisher confirms, manual acks, one connection each way.
export const workloads = ["route"];
export const server = "rabbitmq";

export async function main({ store, front }) {
  const { connect } = await import("amqplib");
  const publisher = await (await connect(store, { noDelay: true })).createConfirmChannel();
  const consumer = await (await connect(store, { noDelay: true })).createChannel();
  await publisher.assertQueue("orders", { durable: true, arguments: { "x-queue-type": "classic" } });
  await consumer.prefetch(300);
  await consumer.consume("orders", (message) => {
    void front.deliver(message.properties.type, message.content).then(() => consumer.ack(message));
  });
  await front.serve({
    "/orders": (fields, body) =>
      new Promise((resolve, reject) => {
        const options = { persistent: true, type: front.sinkFor(fields) };
        publisher.sendToQueue("orders", Buffer.from(body), options, (error) => (error ? reject(error) : resolve()));
      }),
  });
}
