import { X } from "lucide-react";
import { useLayoutEffect, useRef, type ReactNode } from "react";
import { createPortal } from "react-dom";
import { Button } from "./button.tsx";

interface Closable {
  readonly onClose: () => void;
  readonly children: ReactNode;
}

/** Open for as long as it is rendered. The browser keeps the focus inside, and gives it back afterwards. */
export function Modal(props: Closable & { label: string; className: string }): ReactNode {
  const { label, className, onClose, children } = props;
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current!;
    dialog.showModal();
    dialog.querySelector<HTMLElement>("input:not([type=hidden]), textarea, select, [type=submit]")?.focus();
    return () => dialog.close();
  }, []);
  return createPortal(
    <dialog
      ref={ref}
      className={className}
      aria-label={label}
      onClose={({ currentTarget }) => !currentTarget.open && onClose()}
      onPointerDown={({ target }) => target === ref.current && onClose()}
    >
      {children}
    </dialog>,
    document.body,
  );
}

export function Dialog({ title, wide, onClose, children }: Closable & { title: string; wide?: boolean }): ReactNode {
  return (
    <Modal label={title} className={wide ? "dialog wide" : "dialog"} onClose={onClose}>
      <header>
        <h2 className="grow">{title}</h2>
        <Button icon={X} hint="Close" onClick={onClose} />
      </header>
      {children}
    </Modal>
  );
}
