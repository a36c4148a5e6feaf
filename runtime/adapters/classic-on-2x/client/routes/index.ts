import type { Routes } from "../routes.ts"
import { afterStart } from "./after-start.ts"
import { API } from "./api.ts"
import { CATALOGS } from "./catalogs.ts"
import { CONFIG } from "./config.ts"
import { FILES } from "./files.ts"
import { LOGINS } from "./logins.ts"
import { MCP } from "./mcp.ts"
import { PROJECTS } from "./projects.ts"
import { PROVIDERS } from "./providers.ts"
import { SERVER } from "./server.ts"
import { TERMINALS } from "./terminals.ts"
import { TOOLS } from "./tools.ts"
import { TUI } from "./tui.ts"
import { VCS } from "./vcs.ts"
import { WORKSPACES } from "./workspaces.ts"
import { WORKTREES } from "./worktrees.ts"

/** Every route that is not about sessions. */
export const OTHER_ROUTES: Routes = {
  ...afterStart({ ...CATALOGS, ...CONFIG, ...FILES, ...MCP, ...PROVIDERS, ...TOOLS, ...VCS }),
  ...API,
  ...LOGINS,
  ...PROJECTS,
  ...SERVER,
  ...TERMINALS,
  ...TUI,
  ...WORKSPACES,
  ...WORKTREES,
}
