import { family, hooksWithout } from "./opencode.ts"
import { OPENCODE2_TOOLS } from "./tools/opencode2.ts"
import type { HostProfile } from "./types.ts"

export const opencode2: HostProfile & { apiLevel: string } = {
  ...family,
  id: "opencode2",
  name: "OpenCode 2.x",
  pluginApi: "2.x",
  apiLevel: "2.2.5",
  nativePlugin: "@opencode/plugin",
  nativeSdk: "@opencode/client",
  program: {
    names: ["opencode2", "opencode"],
    version: "2.2.5",
    oldest: "2.1.2",
    release: { package: "@opencode/cli-{platform}", file: "bin/opencode" },
    majors: [2],
  },
  paths: { ...family.paths, configDirReplaces: true },
  configFiles: ["opencode.json", "opencode.jsonc"],
  config: { ...family.config, tuiFiles: undefined, lastListWins: false, ignoredSpecs: [] },
  cache: { folder: "npm", layout: "numbered", secondTree: false },
  capabilities: { ...family.capabilities, localToolScan: false },
  hooks: hooksWithout([]),
  service: "service.json",
  tools: { subagent: "subagent", shell: "shell", patch: "patch" },
  toolArguments: {
    read: { filePath: "path" },
    write: { filePath: "path" },
    edit: { filePath: "path" },
    task: { subagent_type: "agent", task_id: "sessionID" },
    skill: { name: "id" },
  },
  extraTools: OPENCODE2_TOOLS,
  // The host refuses a tool that is named like its own for scripts. It reserves no agent's name.
  reserved: { tools: ["execute"], tuiCommands: ["btw", "cd"] },
  quirks: { invitesRelativePaths: true, expandsHome: true, takesIndentedPatchHeaders: true, readsLookalikes: true },
  releases: [{ before: "2.2.5", quirks: { scriptFetchSkipsPermission: true } }],
}
