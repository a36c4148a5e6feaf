import { supportedHosts } from "./index.ts"
import type { HostProfile } from "./types.ts"

/** The doctor text for a host at tier T0: why it runs no OpenCode plugin, and what to do instead. */
export function refusal(profile: HostProfile): { message: string; hint: string } {
  if (!profile.capabilities.marketplacePlugins) {
    const names = supportedHosts.map(({ name }) => name)
    return {
      message: `No supported host was found (tier T0): OCP serves ${names.slice(0, -1).join(", ")} and ${names.at(-1)}.`,
      hint: `Install one of them, or name it with --host ${supportedHosts.map(({ id }) => id).join("|")}.`,
    }
  }
  return {
    message:
      `${profile.name} is tier T0: its Agent Mode marketplace (.zcode-plugin, Claude- and Codex-style plugins) is not ` +
      `@opencode-ai/plugin, and its loader runs no OpenCode plugin code. Its "OpenCode" agent tile starts the ` +
      "OpenCode CLI, which is not plugin compatibility.",
    hint: "To carry over a plugin's skills and commands, run: ocp migrate-zcode <plugin folder> --out <folder>",
  }
}
