import { getMessage } from "../../profiles/error.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { refusal } from "../../profiles/unsupported.ts"
import { whyNotSealed } from "../namespace.ts"
import { Sandbox } from "../sandbox.ts"
import { play, type Scenario, type Verdict } from "../scenario.ts"
import { dotOpencodeScan, fixtures } from "./fixtures.ts"
import { buildMatrix, type Cell, type Matrix } from "./matrix.ts"

export interface MatrixOptions {
  /** Also tries `.opencode` on the hosts where only OCP would load it. */
  compatScan: boolean
  /** A cell that fails now keeps its last pass from this table. */
  earlier?: Matrix
  progress(text: string): void
}

/** Runs the conformance fixtures on the pinned release of each host. */
export async function runMatrix(hosts: HostProfile[], options: MatrixOptions): Promise<Matrix> {
  const { compatScan, earlier, progress } = options
  const reason = whyNotSealed()
  if (reason) progress(`The hosts are not cut off from the network here: ${reason}.`)
  const cells: Cell[] = []
  for (const profile of hosts) {
    progress(`Fixtures on ${profile.name} ${profile.program.version}`.trim())
    cells.push(...(await runFixtures(profile, compatScan)))
  }
  return buildMatrix(hosts, cells, earlier)
}

async function runFixtures(profile: HostProfile, compatScan: boolean): Promise<Cell[]> {
  if (profile.pluginApi === "none") return [await checkRefusal(profile)]
  const applies = ({ id }: Scenario): boolean =>
    id !== dotOpencodeScan.id || compatScan || profile.capabilities.scansDotOpencode
  const verdicts = await playOn(profile, fixtures.filter(applies), "ocp")
  return fixtures.map(({ id, tier }) => {
    const verdict = verdicts.find((each) => each.id === id)
    if (verdict) return toCell(verdict, profile, tier)
    const detail = "the host does not scan .opencode by itself; --compat-scan tries it through OCP"
    return { plugin: id, host: profile.id, tier, status: "skipped", detail }
  })
}

/** Plays scenarios in a sandbox of their own. An install that fails, or a host that hangs, fails them all. */
export function playOn(profile: HostProfile, scenarios: Scenario[], installer: "ocp" | "host"): Promise<Verdict[]> {
  return Sandbox.use(async (box) =>
    play(await box.host(profile), scenarios, installer).catch((error: unknown) =>
      scenarios.map(({ id }) => ({ id, failure: getMessage(error) })),
    ),
  )
}

export function toCell({ id, failure }: Verdict, profile: HostProfile, tier: string): Cell {
  return { plugin: id, host: profile.id, tier, status: failure ? "fail" : "pass", detail: failure }
}

async function checkRefusal(profile: HostProfile): Promise<Cell> {
  const { output } = await Sandbox.use((box) => box.ocp(["doctor", "--host", profile.id]))
  const cell = { plugin: `${profile.id}.t0-doctor`, host: profile.id, tier: profile.tier }
  if (output.replace(/\s+/g, " ").includes(refusal(profile).message)) return { ...cell, status: "refused" }
  return {
    ...cell,
    status: "fail",
    detail: `doctor does not say that the host runs no plugin: ${output.slice(0, 200)}`,
  }
}
