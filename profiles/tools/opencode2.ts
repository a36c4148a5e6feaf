import { edits, fetches, reads, runs } from "./equivalents.ts"
import type { ExtraTool } from "./types.ts"

/** The browser tools that work on a page that is open already, or on what was recorded there. */
const IN_A_PAGE = `tabs_list tabs_focus tabs_close back forward reload stop frames snapshot find click hover drag
  fill fill_form select check press scroll wait screenshot dialog files_list files_get console network_list network_get
  trace_start trace_stop trace_analyze cpu_start cpu_stop cpu_analyze heap_snapshot heap_summary heap_query heap_object
  heap_compare lighthouse`.split(/\s+/)

const BROWSING = { harmless: "It acts inside a page whose address passed the hooks, and takes no path of the server." }

const UPLOAD: ExtraTool = { equivalents: [{ ...reads("paths"), paths: "withoutHome" }] }

export const OPENCODE2_TOOLS: Record<string, ExtraTool> = {
  execute: { script: "The host runs the hooks for `tools`, and OCP runs them for `fetch()`." },
  browser_navigate: { equivalents: [fetches("url")] },
  browser_tabs_open: { equivalents: [fetches("url")] },
  browser_preview: { equivalents: [{ ...reads("path"), paths: "withoutHome" }] },
  browser_files_upload: UPLOAD,
  browser_files_drop: UPLOAD,
  ...Object.fromEntries(IN_A_PAGE.map((name) => [`browser_${name}`, BROWSING])),
  browser_evaluate: {
    ...BROWSING,
    harmlessArguments: { script: "It runs in the page, with no more reach than the site's own scripts." },
  },
  opencode_session_move: { equivalents: [{ ...reads("directory"), form: "trimmed" }] },
  opencode_worktree_create: { equivalents: [runs("git worktree add", "name")] },
  opencode_worktree_remove: { equivalents: [edits("directory"), runs("git worktree remove", "directory")] },
  opencode_read_mcp_resource: { equivalents: [{ tool: "read_mcp_resource", keys: { uri: "uri", server: "server" } }] },
  opencode_list_mcp_resources: { harmless: "It lists names, and opens none of them." },
  opencode_worktree_list: { harmless: "It lists names, and opens none of them." },
  opencode_models: { harmless: "It lists models." },
  opencode_session_rename: { harmless: "It sets a title." },
}
