import "./styles/tokens.css";
import "./styles/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { createQueryClient } from "./api.ts";
import { router } from "./routes.ts";
import { applyTheme, savedTheme } from "./shell/theme.ts";
import { Toasts } from "./ui/index.ts";

applyTheme(savedTheme());

createRoot(document.getElementById("console")!).render(
  <StrictMode>
    <QueryClientProvider client={createQueryClient()}>
      <Toasts>
        <RouterProvider router={router} />
      </Toasts>
    </QueryClientProvider>
  </StrictMode>,
);
