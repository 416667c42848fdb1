import { useNavigate } from "@tanstack/react-router";
import { Wrench } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";
import { largestRepairBytes } from "../../../../src/operations/messages/repair-limit.ts";
import { callApi, useApi } from "../../api.ts";
import { base64Of, bytesOf } from "../../bytes.ts";
import { useIsAmong } from "../../session.ts";
import { Button, Code, Field, formatBytes, FormDialog, Loaded, Notice } from "../../ui/index.ts";
import type { Part } from "./body.tsx";
import { contentOf, draftOf } from "./draft.ts";

const largestEditedBytes = 1024 * 1024;
const limit = `A new body may have at most ${formatBytes(largestRepairBytes)}.`;

interface Props {
  /** Of the instance. */
  readonly id: string;
  readonly part: Part;
  readonly reason: string | null;
}

export function Repair(props: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    useIsAmong("administrators") && (
      <>
        <Button icon={Wrench} onClick={() => setOpen(true)}>
          Repair
        </Button>
        {isOpen && <RepairDialog {...props} onClose={() => setOpen(false)} />}
      </>
    )
  );
}

function RepairDialog({ id, part, reason, onClose }: Props & { onClose: () => void }): ReactNode {
  const navigate = useNavigate();
  const fits = part.size <= largestEditedBytes;
  const body = useApi("GET /messages/:id/preview", fits ? { id, length: largestEditedBytes } : undefined, {
    once: true,
  });
  const draft = useMemo(() => body.data && draftOf(bytesOf(body.data.bytes), part.charset), [body.data, part.charset]);
  const [edited, setEdited] = useState<string>();
  const [file, setFile] = useState<File>();

  async function resubmit(): Promise<string> {
    const content = file ?? (draft && contentOf({ ...draft, text: edited ?? draft.text }));
    if (!content) throw new Error("Choose the file that holds the new body.");
    if (content.size > largestRepairBytes) throw new Error(`This file has ${formatBytes(content.size)}. ${limit}`);
    const { messageId } = await callApi("POST /instances/:id/repair", { id, body: await base64Of(content) });
    await navigate({ to: "/messages/$id", params: { id: messageId }, search: { follow: "on" } });
    return "Resubmitted as a new message.";
  }

  const notHere = (why: string): ReactNode => <Notice>{why} Download it, mend it, and choose the file below.</Notice>;
  const tooLarge =
    part.size > largestRepairBytes ? (
      <Notice>{limit} To mend one of this size, download it, send it in again, and terminate this message.</Notice>
    ) : (
      notHere("This body is too large to edit here.")
    );
  const editor = (): ReactNode =>
    draft ? (
      <Code label="New body" text={edited ?? draft.text} onChange={setEdited} height="40vh" />
    ) : (
      notHere("Editing this body here would change its encoding or its line ends.")
    );
  return (
    <FormDialog title="Repair and resubmit" confirm="Resubmit" wide run={resubmit} onClose={onClose}>
      <p className="muted">
        This ends the message, and puts a new one in its place. The original is kept and linked to it.
      </p>
      <Notice tone="warning">{reason}</Notice>
      {!file && (fits ? <Loaded query={body}>{editor}</Loaded> : tooLarge)}
      <Field label={draft ? "Or take the new body from a file" : "The new body"}>
        <input type="file" onChange={({ target }) => setFile(target.files?.[0])} />
      </Field>
    </FormDialog>
  );
}
