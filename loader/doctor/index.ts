import path from "node:path"
import { getMessage, type OcpError } from "../../profiles/error.ts"
import { locateFolders } from "../../profiles/folders.ts"
import { unknown } from "../../profiles/index.ts"
import { type FoundHost, servable, type VersionOf } from "../../profiles/installed.ts"
import { forRelease } from "../../profiles/releases.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { refusal } from "../../profiles/unsupported.ts"
import type { Place } from "../../runtime/config/layers.ts"
import { readAssets } from "../package/assets.ts"
import { checkConfigs } from "./checks/configs.ts"
import { checkReferences } from "./checks/hard-coded-references.ts"
import { checkHostPlugin } from "./checks/host-plugin.ts"
import { checkLoads } from "./checks/loads.ts"
import { checkFiles } from "./checks/trees.ts"
import { checkHostVersion, checkStale, learnLatest } from "./checks/versions.ts"
import { isRemoval, quote, quotePath, setAside } from "./fixes.ts"
import { findHostsToCheck } from "./hosts.ts"
import { type Memory, openMemory } from "./memory.ts"
import { listConfigured, listDropIns } from "./subjects.ts"
import type { AskRegistry, Diagnosis, Finding, HostCheck, HostReport } from "./types.ts"

export interface DoctorOptions extends Place {
  /** The hosts named by `--host`. */
  named: HostProfile[]
  assetsFolder: string
  versionOf: VersionOf
  askRegistry: AskRegistry
  /** Forget what earlier runs learnt from the registry and from plugins' code. */
  refresh?: boolean
}

const NO_HOST: FoundHost = { profile: unknown, source: "config" }

/** The order in which to run the fixes. The first few stand in the way of other commands. */
const ORDER = ["host-unclear", "unreadable", "config-damaged", "bad-spec", "tree-damaged", "error", "warning", "note"]

/** Examines the hosts. It starts none of them, runs no plugin, and writes only what it wants to remember. */
export async function diagnose(options: DoctorOptions): Promise<Diagnosis> {
  const { named, cwd, env, versionOf } = options
  const assets = readAssets(options.assetsFolder)
  const mapsFolder = path.join(options.assetsFolder, "..", "maps")
  const findings: Finding[] = []
  const found = await findHostsToCheck(named, env, versionOf, findings)
  const memory = openMemory(env, options.refresh)
  const refused = findRefusal(found)
  const checks = new Map<HostReport, HostCheck>()
  const hosts: HostReport[] = []

  for (const { profile: host, source, program } of found.length ? found : [NO_HOST]) {
    const { id, name, tier } = host
    const report: HostReport = { id, name, source, program, tier, gaps: host.hooks.missing, plugins: [] }
    hosts.push(report)
    if (host.pluginApi === "none") {
      const { message, hint } = host === unknown && refused ? refused : refusal(host)
      report.unsupported = { message, hint }
      continue
    }
    const command = toCommand(host, program, env.PATH)
    const check: HostCheck = {
      host,
      command,
      cwd,
      env,
      assets,
      mapsFolder,
      found: (finding) => findings.push({ host: id, ...finding }),
    }
    checks.set(report, check)
    report.version = program && (await versionOf(program))
    report.gaps = forRelease(host, report.version).hooks.missing
    checkHostVersion(check, report.version)
    await examine(check, report, memory)
  }

  const plugins = hosts.flatMap((host) => host.plugins)
  await learnLatest(plugins, memory, options.askRegistry)
  for (const [report, check] of checks) for (const plugin of report.plugins) await checkStale(check, plugin, findings)
  for (const finding of findings) mindSharedConfig(finding, hosts)
  memory.save()

  const has = (severity: Finding["severity"]): boolean => findings.some((finding) => finding.severity === severity)
  const ok = !refused && !has("error")
  // An export that threw is usually a helper, but could have been a guard.
  const isProven =
    plugins.every(({ load, role }) => load === "loaded" || role === "provider") &&
    !findings.some(({ code }) => code.startsWith("export-failed:"))
  const verdict = !ok ? "broken" : has("warning") ? "warnings" : isProven ? "healthy" : "unverified"
  return { format: 1, ok, verdict, hosts, findings: findings.sort((a, b) => rank(a) - rank(b)) }
}

async function examine(check: HostCheck, report: HostReport, memory: Memory): Promise<void> {
  if (!tryCheck(check, () => locateFolders(check.host, check.env))) return
  const configs = tryCheck(check, () => checkConfigs(check)) ?? { layers: [], isGlobalDamaged: true }
  const listed = listConfigured(check, configs.layers)
  const subjects = [...listed, ...(tryCheck(check, () => listDropIns(check, listed)) ?? [])]
  report.plugins = subjects.map((subject) => subject.report)

  const hasHostPlugin = tryCheck(check, () => checkHostPlugin(check, configs, subjects.length > 0)) ?? false
  for (const subject of listed) tryCheck(check, () => checkFiles(check, subject, hasHostPlugin))
  report.lastStart = tryCheck(check, () => checkLoads(check, subjects, configs.layers, hasHostPlugin))
  await checkReferences(check, subjects, memory)
}

/** A check that cannot be made is a finding, and the others go on. */
function tryCheck<T>(check: HostCheck, run: () => T): T | undefined {
  try {
    return run()
  } catch (error) {
    const { code, path: file } = error as NodeJS.ErrnoException
    let fix = `OCP_DEBUG=1 ocp setup --host ${check.host.id}`
    if (code === "OCP_RELATIVE_HOME") fix = `unset ${check.host.paths.homeVariable}`
    else if (file) fix = code === "ELOOP" ? setAside(file) : `chmod -R u+rwX ${quotePath(path.dirname(file))}`
    check.found({ code: "unreadable", severity: "error", message: getMessage(error), fix })
    return undefined
  }
}

/** The two OpenCodes read one config, so a plugin that is removed for one is gone from the other. */
function mindSharedConfig(finding: Finding, hosts: HostReport[]): void {
  if (!isRemoval(finding.fix) || finding.code === "file-missing") return
  const findConfig = (host?: HostReport): string | undefined =>
    host?.plugins.find(({ name }) => name === finding.plugin)?.config
  const config = findConfig(hosts.find(({ id }) => id === finding.host))
  const other = config && hosts.find((host) => host.id !== finding.host && findConfig(host) === config)
  if (other) finding.message += ` ${other.name} reads the same config, and would lose it too.`
}

function rank({ code, severity }: Finding): number {
  return ORDER.indexOf(ORDER.includes(code) ? code : severity)
}

/** The error with which the other commands would refuse these hosts. */
function findRefusal(found: FoundHost[]): OcpError | undefined {
  try {
    servable(found)
    return undefined
  } catch (error) {
    return error as OcpError
  }
}

function toCommand(host: HostProfile, program: string | undefined, searchPath = ""): string {
  if (!program) return host.program.majors ? host.paths.app : host.id
  const isOnPath = searchPath.split(path.delimiter).includes(path.dirname(program))
  return quote(isOnPath ? path.basename(program) : program)
}
