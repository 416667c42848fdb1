import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useApi, usePages, type Output } from "../../api.ts";
import { useIsAmong } from "../../session.ts";
import { Ago, Empty, Facts, formatClock, formatTime, formatValue, Loaded, More, Status } from "../../ui/index.ts";
import { shortId, typeName } from "../message/links.tsx";
import { Resume, Suspend, Terminate } from "../work/interventions.tsx";
import { kindTitle, type Figure } from "./shapes.tsx";

type Path = Output<"GET /instances/:id/path">;

export function ShapePanel({ figure }: { figure: Figure }): ReactNode {
  const { name, note, code, file, line } = figure;
  return (
    <section className="shape-panel stack" aria-label="Selected shape">
      <h2>{name ?? kindTitle(figure)}</h2>
      <small className="muted">
        {[kindTitle(figure), note, file && `${file}:${line}`].filter(Boolean).join(" · ")}
      </small>
      {code && <pre tabIndex={0}>{code}</pre>}
    </section>
  );
}

export function InstancesPanel({ name }: { name: string }): ReactNode {
  const instances = usePages("GET /instances", { service: name }, { live: true });
  return (
    <>
      <h2>Running instances</h2>
      <Loaded query={instances}>
        {(all) => {
          const running = all.filter(({ isOrchestration }) => isOrchestration);
          if (running.length === 0)
            return (
              <Empty title="None is running">To see the way that a finished one took, open one of its messages.</Empty>
            );
          return (
            <ul className="instance-list">
              {running.map(({ id, messageId, status, reason, since }) => (
                <li key={id}>
                  <Link to="." search={{ instance: messageId }} data-row>
                    <span className="row">
                      <Status state={status} />
                      <code className="grow faint">{shortId(messageId)}</code>
                      <small className="faint">
                        <Ago at={since} />
                      </small>
                    </span>
                    <small className="muted clipped">{reason}</small>
                  </Link>
                </li>
              ))}
            </ul>
          );
        }}
      </Loaded>
      <More query={instances} />
    </>
  );
}

export function InstancePanel({
  id,
  path: { instance, termination, deployment, timerAt, steps },
}: {
  id: string;
  path: Path;
}): ReactNode {
  const seesContent = useIsAmong("administrators");
  const work = instance && { work: { ids: [instance.id] }, what: "this instance" };
  const reason = instance?.reason ?? termination?.suspension;
  return (
    <>
      <h2>
        <Status state={instance?.status ?? (termination ? "terminated" : "completed")} />
      </h2>
      {reason && <p className="muted">{reason}</p>}
      {work && (
        <div className="row">
          {instance.status === "suspended" ? <Resume {...work} primary /> : <Suspend {...work} />}
          <Terminate {...work} />
        </div>
      )}
      <Facts
        of={[
          ["Began", steps[0] && formatTime(instance?.since ?? steps[0].at)],
          ["Terminated by", termination?.by],
          ["Its timer fires", timerAt && <Ago at={timerAt} />],
          ["Deployment", deployment],
        ]}
      />
      {instance && seesContent && <Variables id={id} asOf={steps.at(-1)?.at} />}
      <h3>Steps</h3>
      <Facts
        of={steps.map(({ at, shapes }) => [<time title={formatTime(at)}>{formatClock(at)}</time>, shapes.join(" → ")])}
      />
    </>
  );
}

/** Read once for each step, as each reading is audited. */
function Variables({ id, asOf }: { id: string; asOf: string | undefined }): ReactNode {
  const query = useApi("GET /instances/:id/variables", { id }, { once: true, asOf });
  return (
    <Loaded query={query}>
      {({ variables, messages, correlations }) => (
        <>
          <h3>Variables</h3>
          <Facts
            of={[
              ...variables.map(({ name, value }) => [name, <code>{formatValue(value)}</code>] as const),
              ...messages.map(
                ({ name, held, messageType }) =>
                  [
                    name,
                    <Link to="/messages/$id" params={{ id }} search={{ held: String(held) }}>
                      {typeName(messageType) ?? "Message"}
                    </Link>,
                  ] as const,
              ),
              ...correlations.map(({ name, values }) => {
                const pairs = Object.entries(values).map(([key, value]) => `${typeName(key)} = ${formatValue(value)}`);
                return [name, <code>{pairs.join(", ")}</code>] as const;
              }),
            ]}
          />
        </>
      )}
    </Loaded>
  );
}
