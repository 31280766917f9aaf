import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./styles";

import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { backend, onChanged } from "./backend";
import { queryClient } from "./queries";
import { refetchAll } from "./refresh";

// Subscribe before the first fetch, so that no change is missed in between.
await onChanged(() => void refetchAll(queryClient));

const chosen = await backend.takeChosenPlace();

createRoot(document.getElementById("root") ?? document.body).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <App initialRoute={chosen ?? { page: "start" }} />
    </QueryClientProvider>
  </StrictMode>,
);
