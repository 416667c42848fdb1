const themes = ["system", "light", "dark"] as const;

export type Theme = (typeof themes)[number];

const key = "waybill-theme";

export function savedTheme(): Theme {
  return themes.find((theme) => theme === localStorage.getItem(key)) ?? "system";
}

export function applyTheme(theme: Theme): void {
  localStorage.setItem(key, theme);
  document.documentElement.dataset.theme = theme;
}

/** Changes to the opposite of what is shown now. */
export function switchTheme(): void {
  const theme = savedTheme();
  const isDark = theme === "system" ? matchMedia("(prefers-color-scheme: dark)").matches : theme === "dark";
  applyTheme(isDark ? "light" : "dark");
}
