import { X } from "lucide-react";
import { createContext, use, useCallback, useState, type ReactNode } from "react";
import type { Tone } from "./badges.tsx";
import { Button } from "./button.tsx";
import { Notice } from "./states.tsx";

export interface Toast {
  readonly tone: Tone;
  readonly text: string;
}

const goodNewsMs = 5_000;
const toastsKept = 4;

const ToastContext = createContext<(toast: Toast) => void>(() => {});

export function useToast(): (toast: Toast) => void {
  return use(ToastContext);
}

/** Good or plain news goes by itself, and bad news stays until it is dismissed. */
export function Toasts({ children }: { children: ReactNode }): ReactNode {
  const [toasts, setToasts] = useState<readonly Toast[]>([]);
  const dismiss = useCallback((toast: Toast) => setToasts((all) => all.filter((one) => one !== toast)), []);
  const show = useCallback(
    (toast: Toast) => {
      setToasts((all) => [...all.filter(({ text }) => text !== toast.text), toast].slice(-toastsKept));
      if (toast.tone === "good" || toast.tone === "info") setTimeout(dismiss, goodNewsMs, toast);
    },
    [dismiss],
  );
  return (
    <ToastContext value={show}>
      {children}
      <div className="toasts" role="status">
        {toasts.map((toast) => (
          <Notice
            key={toast.text}
            tone={toast.tone}
            actions={<Button icon={X} hint="Dismiss" onClick={() => dismiss(toast)} />}
          >
            {toast.text}
          </Notice>
        ))}
      </div>
    </ToastContext>
  );
}
