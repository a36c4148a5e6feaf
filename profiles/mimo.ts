import { family, hooksWithout } from "./opencode.ts"
import { MIMO_TOOLS } from "./tools/mimo.ts"
import type { HostProfile } from "./types.ts"

export const mimo: HostProfile = {
  ...family,
  id: "mimo",
  name: "MiMo Code",
  nativePlugin: "@mimo-ai/plugin",
  nativeSdk: "@mimo-ai/sdk",
  envPrefix: "MIMOCODE",
  program: {
    names: ["mimo", "mimocode"],
    version: "0.1.15",
    release: { package: "@mimo-ai/mimocode-{platform}", file: "bin/mimo" },
    offlineEnv: { MIMOCODE_ENABLE_ANALYSIS: "false" },
  },
  keywords: ["mimocode", "mimo-code"],
  paths: {
    app: "mimocode",
    database: "mimocode.db",
    homeVariable: "MIMOCODE_HOME",
    projectDirs: [".mimocode"],
    compatProjectDirs: [".opencode"],
  },
  configFiles: ["config.json", "mimocode.json", "mimocode.jsonc"],
  config: {
    ...family.config,
    projectFiles: ["mimocode.json", "mimocode.jsonc"],
    dotFiles: ["mimocode.json", "mimocode.jsonc"],
    newFile: "mimocode.json",
  },
  cache: { folder: "packages", layout: "plain", secondTree: false, stamp: { file: "version", text: "21" } },
  capabilities: {
    ...family.capabilities,
    localToolScan: false,
    scansDotOpencode: false,
    streamToolCallEnsure: false,
    bashDescriptionRequired: true,
  },
  hooks: hooksWithout(
    ["dispose", "permission.ask", "experimental.provider.small_model"],
    [
      "actor.preStop",
      "actor.postStop",
      "session.pre",
      "session.post",
      "session.userQuery.pre",
      "session.userQuery.post",
    ],
  ),
  tools: { subagent: "actor", todoWrite: "task", todoRead: "task" },
  toolArguments: {
    read: { filePath: "file_path" },
    write: { filePath: "file_path" },
    edit: { filePath: "file_path", oldString: "old_string", newString: "new_string", replaceAll: "replace_all" },
    apply_patch: { patchText: "patch_text" },
    lsp: { filePath: "file_path" },
  },
  extraTools: MIMO_TOOLS,
  operations: { envelope: "operation", spawn: ["run", "spawn"], read: ["list", "get"], sessionTool: "session" },
  agents: {
    builtins: [
      "build",
      "plan",
      "compose",
      "explore",
      "general",
      "compaction",
      "summary",
      "title",
      "checkpoint-writer",
      "distill",
      "dream",
    ],
  },
  reserved: {
    // Whatever their template, `goal` also sets a goal for the session, and `rebuild` only rebuilds its context.
    commands: ["goal", "rebuild"],
    tuiCommands: `background btw context-limit dark doc force-agent language light login logo logout modalities
      never-ask permission-timeout recover revoke-consent skip-permissions vivid voice voice-control voice-send workflows
      worktree`.split(/\s+/),
    // `mcp_tool_search` is dropped. The others are offered only to some agents, models or providers.
    tools: ["session", "mcp_tool_search", "actor", "exec", "codesearch", "view_image"],
    // The TUI sends no prompt under `orchestrator`, `compose` is given MiMo's own instructions, `max` runs each step
    // several times in max mode, and the last three are hidden and run by MiMo itself.
    agents: ["orchestrator", "compose", "max", "checkpoint-writer", "dream", "distill"],
  },
  quirks: {
    noReply: "refused",
    askReturnsEffect: true,
    dropsArgumentDescriptions: true,
    dropsToolResultExtras: true,
    announcesCompactionEarly: true,
    cachesSystemPrompt: true,
    showsStructuredContent: true,
    sideRequestsSkipTransform: true,
    renameNeedsRevision: true,
    losesFirstSessionCreated: true,
    subagentsShareSession: true,
    ownResultForms: true,
    titleSkipsHooks: true,
    fixesSystemAtFirstPrompt: true,
    lacksNewerRoutes: true,
    hidesRetries: true,
    invitesRelativePaths: true,
    takesAssignedArguments: true,
    unhookedScriptTool: "exec",
    unhookedWorkflowTool: "workflow",
    directoryHeader: "x-mimocode-directory",
    maxCallsPerResponse: 16,
  },
}
