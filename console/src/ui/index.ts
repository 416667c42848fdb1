import "./controls.css";
import "./layout.css";

export * from "./actions.tsx";
export * from "./badges.tsx";
export * from "./button.tsx";
export * from "./dialog.tsx";
export * from "./fields.tsx";
export * from "./filters.tsx";
export * from "./format.ts";
export * from "./heavy.tsx";
export * from "./page.tsx";
export * from "./states.tsx";
export * from "./table.tsx";
export * from "./toasts.tsx";
export * from "./values.tsx";
