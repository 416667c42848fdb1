import { useMutation, useQueryClient, type UseMutationResult } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button, type ButtonLook } from "./button.tsx";
import { Dialog } from "./dialog.tsx";
import { fieldsOf, filesOf, type Fields, type Files } from "./fields.tsx";
import { explain, Problem } from "./states.tsx";
import { useToast, type Toast } from "./toasts.tsx";

/** What to tell the user once it is done, if anything. */
export type Outcome = string | Toast | void;

/** Runs a change, says how it went, and reads again whatever is in view. */
export function useAction<Given = void>(
  run: (given: Given) => Promise<Outcome>,
  { showsOwnError = false } = {},
): UseMutationResult<Outcome, Error, Given> {
  const client = useQueryClient();
  const toast = useToast();
  return useMutation({
    mutationFn: run,
    onSuccess: (outcome) => outcome && toast(typeof outcome === "string" ? { tone: "good", text: outcome } : outcome),
    onError: (error) => !showsOwnError && toast({ tone: "bad", text: explain(error) }),
    onSettled: () => void client.invalidateQueries(),
  });
}

/** Acts at once. */
export function ActionButton(props: ButtonLook & { run: () => Promise<Outcome>; children?: ReactNode }): ReactNode {
  const { run, ...look } = props;
  const action = useAction(run);
  return <Button {...look} busy={action.isPending} onClick={() => action.mutate()} />;
}

export interface Asking {
  readonly title: string;
  /** The label of the button that does it. */
  readonly confirm: string;
  readonly danger?: boolean;
  readonly wide?: boolean;
  /** Gets the values of the inputs among the children, by their names. */
  readonly run: (fields: Fields, files: Files) => Promise<Outcome>;
  readonly children?: ReactNode;
}

/** Asks first, in a dialog that holds the children. */
export function DialogButton(props: ButtonLook & Asking & { label?: string }): ReactNode {
  const { icon, tone, hint, disabled, label, ...asking } = props;
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button {...{ icon, tone, hint, disabled }} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {isOpen && <FormDialog {...asking} onClose={() => setOpen(false)} />}
    </>
  );
}

interface RemovalProps {
  readonly name: string;
  readonly remove: () => Promise<unknown>;
  /** Says what follows from it. */
  readonly children: string;
}

export function RemoveButton({ name, remove, children }: RemovalProps): ReactNode {
  return (
    <DialogButton
      icon={Trash2}
      hint="Remove"
      title={`Remove ${name}?`}
      confirm="Remove"
      danger
      run={() => remove().then(() => `Removed ${name}.`)}
    >
      <p className="muted">{children}</p>
    </DialogButton>
  );
}

/** It stays open if the change fails, so that nothing typed is lost. */
export function FormDialog(props: Asking & { onClose: () => void }): ReactNode {
  const { title, confirm, danger, wide, run, onClose, children } = props;
  const action = useAction((given: Parameters<typeof run>) => run(...given), { showsOwnError: true });
  return (
    <Dialog {...{ title, wide, onClose }}>
      <form
        className="stack"
        onSubmit={(event) => action.mutate([fieldsOf(event), filesOf(event.currentTarget)], { onSuccess: onClose })}
      >
        {children}
        {action.error && <Problem error={action.error} />}
        <footer>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" tone={danger ? "danger" : "primary"} busy={action.isPending}>
            {confirm}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
