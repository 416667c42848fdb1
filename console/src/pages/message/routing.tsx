import { Check, X } from "lucide-react";
import type { ReactNode } from "react";
import { useApi, type Output } from "../../api.ts";
import { Badge, Card, counted, Empty, Loaded } from "../../ui/index.ts";
import { typeName } from "./links.tsx";

type Candidate = Output<"GET /messages/:id/routing">["nearest"][number];

const candidatesShown = 4;

const kinds: Record<Candidate["kind"], string> = {
  sendPort: "Send port",
  sendPortGroup: "Send port group",
  activation: "Starts an orchestration",
  correlation: "Reaches a running orchestration",
};

export function Routing({ id }: { id: string }): ReactNode {
  const routing = useApi("GET /messages/:id/routing", { id });
  const note = routing.data && `The nearest of ${counted(routing.data.subscriptions, "subscription")}`;
  return (
    <Card title="Why did this not route?" note={note}>
      <Loaded query={routing}>
        {({ nearest }) =>
          nearest.length === 0 ? (
            <Empty title="Nothing subscribes to anything">Give a send port a filter, or bind an orchestration.</Empty>
          ) : (
            <ol className="candidates">
              {nearest.slice(0, candidatesShown).map((candidate, place) => (
                <Nearness key={place} {...candidate} />
              ))}
            </ol>
          )
        }
      </Loaded>
    </Card>
  );
}

function Nearness({ name, kind, isEnlisted, tests, explanation }: Candidate): ReactNode {
  return (
    <li>
      <div className="row">
        <strong>{name}</strong>
        <span className="faint">{kinds[kind]}</span>
        {!isEnlisted && <Badge tone="warning">Not enlisted</Badge>}
      </div>
      <p className="muted">{explanation}</p>
      <div className="chips">
        {tests.map(({ property, operator, value, result }, place) => (
          <code key={place} className="verdict" title={property} data-tone={result === "holds" ? "good" : "bad"}>
            {result === "holds" ? <Check aria-label="Holds" /> : <X aria-label="Fails" />}
            {typeName(property)} {operator} {operator !== "exists" && JSON.stringify(value)}
          </code>
        ))}
      </div>
    </li>
  );
}
