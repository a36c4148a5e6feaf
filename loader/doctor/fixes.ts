// The commands that findings end in.

import { HIDDEN, redact } from "../../runtime/util/redact.ts"
import { specFolder } from "../cache/layout.ts"
import { readState, residentFolder } from "../config/host-plugin-state.ts"
import type { Exam, PluginReport } from "./types.ts"

/** Names and paths are other people's text, and stay one word in a shell. */
export function quote(word: string): string {
  return /^[\w@/][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`
}

/** A cache folder is named after its spec. A password in it becomes a wildcard, so the command works as it is printed. */
export function quotePath(file: string): string {
  return redact(file) === file ? quote(file) : quote(redact(file)).replaceAll(HIDDEN, "'*'")
}

export function ocp({ host }: Exam, command: string, operand: string): string {
  const flag = `--host ${host.id}`
  return operand.startsWith("-")
    ? `ocp ${command} ${flag} -- ${quote(operand)}`
    : `ocp ${command} ${quote(operand)} ${flag}`
}

/** It repeats the host's earlier choice about providers. */
export function setUp({ host, env }: Exam): string {
  const shimless = readState(residentFolder(host, env))?.providerShim === false
  return `ocp setup --host ${host.id}${shimless ? " --no-provider-shim" : ""}`
}

/** It keeps the entry in the config, with its options. */
export function reinstall(exam: Exam, report: PluginReport): string {
  return `rm -rf ${quotePath(locateCacheFolder(exam, report))} && ${setUp(exam)}`
}

export function locateCacheFolder({ host, env }: Exam, { name, spec = name, role }: PluginReport): string {
  return specFolder(host, spec, role === "provider" ? role : "plugin", env)
}

/** Has the host load its plugins and exit, without a call to a model. A running service would keep the old code. */
export function start({ host, command }: Exam): string {
  return `${host.service ? `${command} service restart && ` : ""}${command} models`
}

/** A drop-in file is the user's own, so it is only renamed. */
export function switchOff(exam: Exam, { name, spec }: PluginReport): string {
  return spec ? ocp(exam, "remove", name) : setAside(name)
}

export function setAside(file: string): string {
  return `mv ${quote(file)} ${quote(`${file}.off`)}`
}

export function edit(file: string): string {
  return `\${EDITOR:-vi} ${quote(file)}`
}
