// The relay's store on SQLite. Loaded as a worker thread, it answers calls by message.
import { isMainThread, parentPort, workerData } from "node:worker_threads";
import Database from "better-sqlite3";

export function openStore(file) {
  const db = new Database(file);
  db.exec(`pragma page_size = 16384; pragma journal_mode = wal; pragma synchronous = full;
    create table if not exists work (id text not null unique, path text, body text not null)`);
  const add = db.prepare("insert or ignore into work values (?, ?, ?)");
  const approve = db.prepare(`update work set path = '/confirmations' where id = ?`);
  const read = db.prepare("select id, path, body from work where id = ?");
  const requested = db.prepare(`update work set path = null where id = ? and path = '/approval-requests'`);
  const finish = db.prepare("delete from work where id = ?");
  return {
    pending: () => db.prepare("select id, path, body from work where path is not null").all(),
    commit: db.transaction((batch) => {
      for (const id of batch.finish) finish.run(id);
      for (const row of batch.add) add.run(row.id, row.path, row.body);
      const approved = batch.approve.flatMap((id) => (approve.run(id).changes ? read.get(id) : []));
      for (const id of batch.requested) requested.run(id);
      return approved;
    }),
  };
}

if (!isMainThread) {
  const store = openStore(workerData);
  parentPort.on("message", ([method, argument]) => parentPort.postMessage(store[method](argument)));
}
