import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

export interface ButtonLook {
  readonly icon?: LucideIcon;
  readonly tone?: "primary" | "danger" | "quiet";
  /** Its tooltip, and its name if it shows only an icon. */
  readonly hint?: string;
  readonly disabled?: boolean;
}

type Props = ButtonLook & ComponentProps<"button"> & { readonly busy?: boolean };

export function Button({ icon: Icon, tone, hint, busy, disabled, children, ...rest }: Props): ReactNode {
  return (
    <button
      type="button"
      className={children ? "button" : "button icon-only"}
      data-tone={tone ?? (children ? undefined : "quiet")}
      title={hint}
      aria-label={children ? undefined : hint}
      disabled={disabled || busy}
      {...rest}
    >
      {busy ? <LoaderCircle className="spinning" /> : Icon && <Icon />}
      {children}
    </button>
  );
}
