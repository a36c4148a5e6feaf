import { getMessage } from "../profiles/error.ts"
import type { ModelRequest } from "./chat.ts"
import type { Host, Run } from "./host.ts"
import type { Turn } from "./model.ts"

/** One effect of one plugin. Scenarios that do not disturb each other share a host start. */
export interface Scenario {
  id: string
  /** What is seen when it works. */
  effect: string
  /** Writes files and config, and returns the specs of the plugins to install. */
  prepare(host: Host): string[] | Promise<string[]>
  /** Words for the user's prompt. */
  says?: string
  /** The model to answer with, as `provider/id`. At most one scenario of a start may choose. */
  model?: string
  turns?(host: Host): Turn[]
  /** Throws when the effect is missing. */
  check(seen: Seen): unknown
}

export interface Seen {
  host: Host
  run: Run
  /** The requests of the agent, without titles and summaries. */
  requests: ModelRequest[]
  /** What the model was told about the first call to this tool, or else the first whose arguments hold this text. */
  answerTo(text: string): string
}

export interface Verdict {
  id: string
  /** Absent when the effect was seen. */
  failure?: string
}

/** Installs the scenarios' plugins, by OCP or by the bare host, and judges them on the host's first start. */
export async function play(host: Host, scenarios: Scenario[], installer: "ocp" | "host"): Promise<Verdict[]> {
  const specs: string[] = []
  for (const scenario of scenarios) specs.push(...(await scenario.prepare(host)))
  if (installer === "host") host.configure({ plugin: specs })
  else if (specs.length) await host.install(...specs)

  const prompt = ["Go on.", ...scenarios.flatMap(({ says }) => says ?? [])].join(" ")
  const script = scenarios.flatMap((scenario) => scenario.turns?.(host) ?? [])
  const model = scenarios.find((scenario) => scenario.model)?.model ?? "mock/m"
  const run = await host.run(prompt, { script, args: ["--model", model] })
  const requests = run.requests.filter(({ isAgent }) => isAgent)
  const results = requests.flatMap((request) => request.results)
  function answerTo(text: string): string {
    const byName = results.find(({ tool }) => tool === text)
    return (byName ?? results.find(({ args }) => JSON.stringify(args).includes(text)))?.output ?? ""
  }

  const verdicts: Verdict[] = []
  for (const { id, check } of scenarios) {
    try {
      if (!requests.length) throw new Error(`the host never asked the model: ${run.output.trim().slice(-300)}`)
      await check({ host, run, requests, answerTo })
      verdicts.push({ id })
    } catch (error) {
      verdicts.push({ id, failure: getMessage(error) })
    }
  }
  return verdicts
}

export function mustHold(what: string, text: string | undefined, wanted: string | RegExp): void {
  if (typeof wanted === "string" ? text?.includes(wanted) : wanted.test(text ?? "")) return
  throw new Error(`${what} lacks ${wanted}: ${JSON.stringify((text ?? "").slice(0, 200))}`)
}
