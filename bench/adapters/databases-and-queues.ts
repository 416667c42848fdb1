// The SQL and AMQP adapters, with no store, against bare loops on their own libraries and the same servers.
// node bench/run.mjs bench/adapters/databases-and-queues.ts <sql|amqp> [messages]
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect } from "amqplib";
import pg from "pg";
import { amqpAdapter } from "../../src/adapters/amqp/amqp-adapter.ts";
import { RabbitServer } from "../../src/adapters/amqp/test-support/rabbit-server.ts";
import { TestNode } from "../../src/adapters/conformance/test-node.ts";
import type { Adapter } from "../../src/adapters/index.ts";
import { sqlAdapter } from "../../src/adapters/sql/sql-adapter.ts";
import { databaseDefaults } from "../../src/databases/index.ts";
import { postgres } from "../yardstick/lib/servers.mjs";

const count = Number(process.argv[3] ?? 10_000);
const note = "0123456789".repeat(20);
/** What a send port has under way by default. */
const sendsAtOnce = 64;
const rounds = 3;
const folder = mkdtempSync(join(tmpdir(), "waybill-bench-"));
// PostgreSQL runs as another user.
chmodSync(folder, 0o755);

type Work = () => Promise<unknown>;

/** The best of a few rounds each, taken in turns. `finish` throws unless all the work was done. */
async function compare(
  label: string,
  { prepare, finish }: Record<"prepare" | "finish", Work>,
  ...runs: [Work, Work]
): Promise<void> {
  const rates = [0, 0];
  for (let round = 0; round < rounds * 2; round++) {
    await prepare();
    const startedAt = performance.now();
    await runs[round % 2]!();
    rates[round % 2] = Math.max(rates[round % 2]!, count / ((performance.now() - startedAt) / 1000));
    await finish();
  }
  const [bare, ours] = rates.map(Math.round) as [number, number];
  console.log(`${label}: bare loop ${bare}/s, adapter ${ours}/s, ${Math.round((100 * ours) / bare)}%`);
}

function expectCount(found: number, wanted: number): void {
  if (found !== wanted) throw new Error(`Found ${found} in place of ${wanted}.`);
}

function manyAtOnce(work: Work): Promise<unknown> {
  let left = count;
  const loop = async (): Promise<void> => {
    while (left-- > 0) await work();
  };
  return Promise.all(Array.from({ length: sendsAtOnce }, loop));
}

async function sending(node: TestNode, { send }: Adapter, settings: object, body: string): Promise<Work> {
  const sender = await node.sender(send!.endpoint(send!.settings.parse(settings)));
  const outgoing = node.outgoing(body);
  let sent = 0;
  return () => manyAtOnce(() => sender.send({ ...outgoing, deliveryId: `${outgoing.deliveryId}/${sent++}` }));
}

function receiving(node: TestNode, { receive }: Adapter, settings: object): Work {
  return async () => {
    let [left, allTaken] = [count, (): void => {}];
    const taken = new Promise<void>((resolve) => (allTaken = resolve));
    const stop = await node.receive(receive!.endpoint(receive!.settings.parse(settings)), {
      async submit() {
        if (--left === 0) allTaken();
        return { status: "published", messageId: "" };
      },
    });
    await taken.then(stop);
  };
}

async function sql(node: TestNode): Promise<void> {
  const server = await postgres(folder);
  const database: string = server.store;
  const pool = new pg.Pool({ connectionString: database, max: databaseDefaults.poolSize });
  const filling = (rows: number) => () =>
    pool.query(
      `TRUNCATE orders; INSERT INTO orders (customer, note) SELECT n, '${note}' FROM generate_series(1, ${rows}) n; ANALYZE orders`,
    );
  const counting = (status: number) => async () =>
    expectCount(
      Number((await pool.query(`SELECT count(*) FROM orders WHERE status = ${status}`)).rows[0].count),
      count,
    );
  try {
    await pool.query(`CREATE TABLE orders (id serial PRIMARY KEY, status int DEFAULT 1, customer text, note text);
      CREATE INDEX ON orders (id) WHERE status = 1`);
    const request = `<Insert xmlns="urn:a"><Rows><Orders><Customer>Ada</Customer><Note>${note}</Note></Orders></Rows></Insert>`;
    await compare(
      "SQL Insert",
      { prepare: filling(0), finish: counting(1) },
      () =>
        manyAtOnce(() => pool.query("INSERT INTO orders (customer, note) VALUES ($1, $2) RETURNING id", ["Ada", note])),
      await sending(node, sqlAdapter, { database, action: "TableOp/Insert/dbo/Orders" }, request),
    );
    const statement = `UPDATE orders SET status = 2
      WHERE id IN (SELECT id FROM orders WHERE status = 1 ORDER BY id LIMIT 500) RETURNING id, customer, note`;
    const bare = async (): Promise<void> => {
      while ((await pool.query(statement)).rows.length > 0);
    };
    for (const exactlyOnce of [true, false]) {
      await compare(
        `SQL polling, 500 rows a poll, a message a row, exactlyOnce ${exactlyOnce}`,
        { prepare: filling(count), finish: counting(2) },
        bare,
        receiving(node, sqlAdapter, { database, statement, pollWhileFound: true, rowsPerMessage: 1, exactlyOnce }),
      );
    }
  } finally {
    await pool.end();
    await server.stop();
  }
}

async function amqp(node: TestNode): Promise<void> {
  const server = new RabbitServer();
  try {
    await server.start();
    const at = { url: server.url(), queue: "orders" };
    const model = await connect(at.url, { noDelay: true });
    const channel = await model.createConfirmChannel();
    await channel.assertQueue(at.queue);
    const content = Buffer.from(note);
    let id = 0;
    const publishAll = (): Promise<unknown> =>
      manyAtOnce(
        () =>
          new Promise((resolve) =>
            channel.sendToQueue(
              at.queue,
              content,
              { persistent: true, mandatory: true, messageId: String(id++) },
              resolve,
            ),
          ),
      );
    const holding = (wanted: number) => async () =>
      expectCount((await channel.purgeQueue(at.queue)).messageCount, wanted);
    await compare(
      "AMQP send",
      { prepare: holding(0), finish: holding(count) },
      publishAll,
      await sending(node, amqpAdapter, at, note),
    );
    const consumeAll = async (): Promise<void> => {
      const consumer = await model.createChannel();
      await consumer.prefetch(256);
      let left = count;
      await new Promise<void>(
        (resolve) => void consumer.consume(at.queue, (one) => (consumer.ack(one!), --left === 0 && resolve())),
      );
      await consumer.close();
    };
    await compare(
      "AMQP receive",
      { prepare: publishAll, finish: holding(0) },
      consumeAll,
      receiving(node, amqpAdapter, at),
    );
    await Promise.all([model.close(), node.close()]);
  } finally {
    await server.stop();
  }
}

const node = await TestNode.open(folder);
await (process.argv[2] === "amqp" ? amqp(node) : sql(node)).finally(() => node.close());
rmSync(folder, { recursive: true, force: true });
