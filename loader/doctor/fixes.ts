// The commands that findings end in.

import { HIDDEN, redact } from "../../runtime/util/redact.ts"
import { locateSpec } from "../cache/layout.ts"
import { locateHostPlugin, readState } from "../config/host-plugin-state.ts"
import type { HostCheck, PluginReport } from "./types.ts"

/** Names and paths are other people's text, and stay one word in a shell. */
export function quote(word: string): string {
  return /^[\w@/][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`
}

/** A cache folder is named after its spec. A password in it becomes a wildcard, so the command works as it is printed. */
export function quotePath(file: string): string {
  return redact(file) === file ? quote(file) : quote(redact(file)).replaceAll(HIDDEN, "'*'")
}

export function ocp({ host }: HostCheck, command: string, operand: string): string {
  const flag = `--host ${host.id}`
  return operand.startsWith("-")
    ? `ocp ${command} ${flag} -- ${quote(operand)}`
    : `ocp ${command} ${quote(operand)} ${flag}`
}

/** It repeats the host's earlier choice about providers. */
export function setUp({ host, env }: HostCheck): string {
  const shimless = readState(locateHostPlugin(host, env))?.providerShim === false
  return `ocp setup --host ${host.id}${shimless ? " --no-provider-shim" : ""}`
}

/** It keeps the entry in the config, with its options. */
export function reinstall(check: HostCheck, report: PluginReport): string {
  return `rm -rf ${quotePath(locateCacheFolder(check, report))} && ${setUp(check)}`
}

export function locateCacheFolder({ host, env }: HostCheck, { name, spec = name, role }: PluginReport): string {
  return locateSpec(host, spec, role === "provider" ? role : "plugin", env)
}

/** Has the host load its plugins and exit, without a call to a model. A running service would keep the old code. */
export function start({ host, command }: HostCheck): string {
  return `${host.service ? `${command} service restart && ` : ""}${command} models`
}

/** A drop-in file is the user's own, so it is only renamed. */
export function switchOff(check: HostCheck, { name, spec }: PluginReport): string {
  return spec ? ocp(check, "remove", name) : setAside(name)
}

/** Whether a fix takes a plugin out of a config. */
export function isRemoval(fix = ""): boolean {
  return fix.startsWith("ocp remove ")
}

export function setAside(file: string): string {
  return `mv ${quote(file)} ${quote(`${file}.off`)}`
}

export function edit(file: string): string {
  return `\${EDITOR:-vi} ${quote(file)}`
}
