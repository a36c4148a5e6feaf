// The text of the plugin files that start the host plugin. A dotfiles repository may take one along, so it holds no path
// of this machine and tolerates a missing host plugin.

import type { HostProfile } from "../../profiles/types.ts"
import { HOST_PLUGIN_SPEC } from "../config/plugin-list.ts"

export function printClassicStandby(host: HostProfile, isInConfigFolder: boolean): string {
  const configFolder = isInConfigFolder ? 'url.fileURLToPath(new URL("..", import.meta.url))' : printConfigFolder(host)
  return `// Written by \`ocp setup\`, removed by \`ocp undo\`. Starts OCP when a newer plugin list hides "${HOST_PLUGIN_SPEC}".
import os from "node:os"
import path from "node:path"
import url from "node:url"

const entry = path.join(${configFolder}, "${HOST_PLUGIN_SPEC}/server.js")
const ocp = await import(url.pathToFileURL(entry).href).catch(() => {})
const server = async (input) => (await ocp?.default.standIn?.(input)) ?? {}

export default { id: "ocp-standby", server, setup() {} }
export const then = ocp?.default.splitStandby?.()
`
}

export function printStarter(name: string): string {
  return `// Written by \`ocp install --project\`, removed by \`ocp undo\`. Starts OCP while no config lists "${HOST_PLUGIN_SPEC}".
const ocp = await import("../.${HOST_PLUGIN_SPEC}/${name}").catch(() => {})

export default {
  // OCP finds the host's server as its own id is read.
  get id() {
    void ocp?.default.id
    return "ocp-unlisted"
  },
  setup: (context) => ocp?.default.${name === "tui.js" ? "setup" : "setupUnlisted?."}(context),
}
`
}

export function printWrapperStandby(host: HostProfile): string {
  const variable = `${host.envPrefix}_CONFIG_DIR`
  return `// Written by \`ocp setup\`, removed by \`ocp undo\`. Starts OCP when ${variable} names a folder without it.
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import url from "node:url"

const replacement = process.env.${variable}
const isHidden = replacement && !fs.existsSync(path.join(replacement, "${HOST_PLUGIN_SPEC}"))
const entry = path.join(${printConfigFolder(host)}, "${HOST_PLUGIN_SPEC}/server.js")
const ocp = isHidden && (await import(url.pathToFileURL(entry).href).catch(() => {}))

export default ocp ? ocp.default : { id: "ocp-wrapper-standby", setup() {} }
`
}

function printConfigFolder({ paths }: HostProfile): string {
  return `path.join(process.env.XDG_CONFIG_HOME || path.join(os.homedir(), ".config"), "${paths.app}")`
}
