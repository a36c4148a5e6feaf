import { existsSync } from "node:fs"
import { opencode } from "../../../profiles/index.ts"
import { locateHostPlugin, readState } from "../../config/host-plugin-state.ts"
import { isHostPlugin, listAllEntries } from "../../config/plugin-list.ts"
import { isHostPluginCurrent } from "../../host-plugin/files.ts"
import { startsUnlisted } from "../../host-plugin/starter.ts"
import { setUp } from "../fixes.ts"
import type { Finding, HostCheck } from "../types.ts"
import type { Configs } from "./configs.ts"

/** Says whether the host will run the host plugin at its next start. */
export function checkHostPlugin(check: HostCheck, { layers, isGlobalDamaged }: Configs, hasPlugins: boolean): boolean {
  const { host, assets } = check
  const folder = locateHostPlugin(host, check.env)
  const state = readState(folder)
  const entries = listAllEntries(host, layers).filter(isHostPlugin)
  const entry = entries.find(({ hidden }) => !hidden)
  const fault = (code: string, message: string, severity = hasPlugins ? withoutOcp(check) : "warning"): boolean => {
    check.found({ code, severity, message, fix: setUp(check) })
    return false
  }

  if (!entry && !isGlobalDamaged && !startsUnlisted(host, check.env)) {
    const effect = "so nothing adapts plugins or records how they load"
    if (entries.length) return fault("resident-hidden", `Another config file's list hides OCP's own plugin, ${effect}.`)
    return hasPlugins && fault("resident-missing", `OCP's own plugin is not listed, ${effect}.`)
  }
  if (!entry && !existsSync(folder)) return false
  if (!state || (state.build === assets.build && !isHostPluginCurrent(folder, assets, state)))
    return fault("resident-damaged", `The files of OCP's own plugin in ${folder} are missing or damaged.`)
  if (state.build !== assets.build)
    fault("resident-outdated", "OCP's own plugin is from another build of OCP.", "warning")
  else if (entry?.index)
    fault("resident-late", "OCP's own plugin is not first in the list, as it has to be.", "warning")
  return true
}

/** A plugin that OCP does not stand in front of counts as broken, except on the host that plugins are written for. */
export function withoutOcp({ host }: HostCheck): Finding["severity"] {
  return host.nativePlugin === opencode.nativePlugin ? "warning" : "error"
}
