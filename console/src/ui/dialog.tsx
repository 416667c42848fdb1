import { X } from "lucide-react";
import { useLayoutEffect, useRef, type ReactNode } from "react";
import { createPortal } from "react-dom";
import { Button } from "./button.tsx";

interface Closable {
  readonly onClose: () => void;
  readonly children: ReactNode;
}

interface ModalProps extends Closable {
  readonly label: string;
  readonly className: string;
  /** A click beside it closes it, as it holds nothing that would be missed. */
  readonly isFleeting?: boolean;
}

/** Open for as long as it is rendered. The browser keeps the focus inside, and gives it back afterwards. */
export function Modal({ label, className, isFleeting, onClose, children }: ModalProps): ReactNode {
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
      onPointerDown={({ target }) => isFleeting && target === ref.current && onClose()}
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
