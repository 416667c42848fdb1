import type { UseMutationResult } from "@tanstack/react-query";
import { Play, Plus, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Input, Output } from "../../api.ts";
import { Button, Card, Code, counted, Facts, Notice, Problem } from "../../ui/index.ts";

type Samples = Input<"POST /policies/:name/:version/test">["facts"];
type Outcome = Output<"POST /policies/:name/:version/test">;

export function Trial({
  samples,
  test,
}: {
  samples: Samples;
  test: UseMutationResult<Outcome, Error, Samples>;
}): ReactNode {
  const [facts, setFacts] = useState(samples.length > 0 ? samples : [{ content: "" }]);
  const change = (place: number, fields: Partial<Samples[number]>): void =>
    setFacts(facts.with(place, { ...facts[place]!, ...fields }));
  const actions = (
    <>
      <Button icon={Plus} tone="quiet" onClick={() => setFacts([...facts, { content: "" }])}>
        Add a fact
      </Button>
      <Button icon={Play} tone="primary" busy={test.isPending} onClick={() => test.mutate(facts)}>
        Run
      </Button>
    </>
  );
  return (
    <div className="stack">
      <Card title="Test" note="On XML or JSON. Nothing is sent." actions={actions}>
        {facts.map(({ type = "", content }, place) => (
          <div key={place} className="fact">
            <div className="row">
              <input
                className="grow"
                aria-label={`Type of fact ${place + 1}`}
                placeholder="Its type, if the policy reads several"
                value={type}
                onChange={({ target }) => change(place, { type: target.value || undefined })}
              />
              {facts.length > 1 && (
                <Button icon={X} hint="Remove this fact" onClick={() => setFacts(facts.toSpliced(place, 1))} />
              )}
            </div>
            <Code
              label={`Fact ${place + 1}`}
              text={content}
              onChange={(text) => change(place, { content: text })}
              height="260px"
            />
          </div>
        ))}
      </Card>
      {test.error && <Problem error={test.error} />}
      {test.data && <Result {...test.data} />}
    </div>
  );
}

function Result({ count, fired, results, missingFacts }: Outcome): ReactNode {
  return (
    <Card title="Result" note={count === 0 ? "No rule fired" : counted(count, "firing")}>
      {missingFacts.length > 0 && (
        <Notice tone="warning">Some rules could not run without {missingFacts.join(", ")}.</Notice>
      )}
      <ol className="rules">
        {fired.map(({ rule, facts, because = [], changes = [] }, place) => (
          <li key={place}>
            <h3>
              {rule} <span className="faint">{facts.join(", ")}</span>
            </h3>
            <Facts
              of={[
                ["Because", because.length > 0 && <pre>{because.join("\n")}</pre>],
                ["It set", changes.length > 0 && <pre>{changes.join("\n")}</pre>],
              ]}
            />
          </li>
        ))}
      </ol>
      {count > 0 &&
        results.map((text, place) => (
          <div key={place} className="fact">
            <Code label={`Result ${place + 1}`} text={text} maxHeight="260px" />
          </div>
        ))}
    </Card>
  );
}
