import { supportedHosts } from "./index.ts"
import type { HostProfile } from "./types.ts"

/** Why no OpenCode plugin runs on a host, and what to do instead. The protocol calls such a host tier T0. */
export function refusal(profile: HostProfile): { message: string; hint: string } {
  if (!profile.capabilities.marketplacePlugins) {
    const names = supportedHosts.map(({ name }) => name)
    return {
      message: `No supported host was found, so no plugin can run. OCP serves ${names.slice(0, -1).join(", ")} and ${names.at(-1)}.`,
      hint: `Install one of them, or name it with --host ${supportedHosts.map(({ id }) => id).join("|")}.`,
    }
  }
  return {
    message:
      `${profile.name} runs no OpenCode plugin, which the protocol calls tier T0. Its Agent Mode marketplace ` +
      '(.zcode-plugin, Claude- and Codex-style plugins) is not @opencode-ai/plugin. Its "OpenCode" agent tile starts ' +
      "the OpenCode CLI, which is not plugin compatibility.",
    hint: "To carry over a plugin's skills and commands, run: ocp migrate-zcode <plugin folder> --out <folder>",
  }
}
