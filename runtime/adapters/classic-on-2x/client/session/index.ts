import { PROMPTS } from "../prompts.ts"
import type { Routes } from "../routes.ts"
import { SESSIONS } from "../sessions.ts"

export const SESSION_ROUTES: Routes = {
  ...SESSIONS,
  ...PROMPTS,
  "GET /event": async (adapter, { signal }) =>
    (await import("../../events/index.ts")).streamClassicEvents(adapter, signal),
}
