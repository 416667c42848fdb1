import { useQuery } from "@tanstack/react-query";
import { Undo2, Upload } from "lucide-react";
import { useState, type ReactNode } from "react";
import { callApi, type Output } from "../../api.ts";
import { base64Of } from "../../bytes.ts";
import { useIsAmong } from "../../session.ts";
import { Badge, DialogButton, Field, Loading, Notice, Problem } from "../../ui/index.ts";

type Result = Output<"POST /deployments">;

const tones = { added: "good", changed: "info", removed: "bad" } as const;

export function RollBack({ name, to }: { name: string; to: number }): ReactNode {
  const rollBack = (dryRun: boolean): Promise<Result> => callApi("POST /deployments/rollback", { name, to, dryRun });
  return (
    <DialogButton
      icon={Undo2}
      label="Roll back"
      title={`Roll ${name} back to release ${to}?`}
      confirm="Roll back"
      run={() => rollBack(false).then(() => `${name} is back at release ${to}.`)}
    >
      <Preview of={[name, to]} dryRun={() => rollBack(true)} />
    </DialogButton>
  );
}

export function DeployBundle(): ReactNode {
  return (
    useIsAmong("administrators") && (
      <DialogButton
        icon={Upload}
        label="Deploy"
        title="Deploy a bundle"
        confirm="Deploy"
        run={async ({ env }, { bundle }) => {
          const { application, changed } = await deploy(bundle!, env, false);
          return changed ? `Deployed ${application}.` : `${application} is deployed like that already.`;
        }}
      >
        <BundleFields />
      </DialogButton>
    )
  );
}

function BundleFields(): ReactNode {
  const [file, setFile] = useState<File>();
  const [env, setEnv] = useState<string>();
  return (
    <>
      <Field label="Bundle" hint="A file that waybill export made.">
        <input name="bundle" type="file" required onChange={({ target }) => setFile(target.files?.[0])} />
      </Field>
      <Field label="Environment" hint="Such as prod, for waybill.prod.yaml. It may be left empty.">
        <input name="env" onBlur={({ target }) => setEnv(target.value || undefined)} />
      </Field>
      {file && <Preview of={[file.name, file.lastModified, env]} dryRun={() => deploy(file, env, true)} />}
    </>
  );
}

async function deploy(file: File, env: string | undefined, dryRun: boolean): Promise<Result> {
  return callApi("POST /deployments", { bundle: await base64Of(file), env, dryRun });
}

/** What would change. It is asked once, and again only if `of` changes. */
function Preview({ of, dryRun }: { of: readonly unknown[]; dryRun: () => Promise<Result> }): ReactNode {
  const { data, error } = useQuery({ queryKey: ["dry run", of], queryFn: dryRun, staleTime: "static", gcTime: 0 });
  if (error) return <Problem error={error} />;
  if (!data) return <Loading />;
  return (
    <>
      {data.differences.length === 0 && (
        <p className="muted">No port or artifact of {data.application} would change.</p>
      )}
      <ul className="stack" aria-label="What would change">
        {data.differences.map(({ change, kind, name, details }, place) => (
          <li key={place}>
            <Badge tone={tones[change]}>{change}</Badge> <span className="muted">{kind}</span> {name}
            <pre className="faint">{details.join("\n")}</pre>
          </li>
        ))}
      </ul>
      {data.warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
    </>
  );
}
