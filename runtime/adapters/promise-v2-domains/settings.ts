// Commands, skills and references. A classic config has the first two in almost the same form.

import { isDeepStrictEqual } from "node:util"
import type { Hooks } from "@opencode-ai/plugin"
import type { CommandDraft, ReferenceDraft, SkillDraft } from "@opencode-ai/plugin/v2/promise"
import type { CommandV2Info, Config, SkillV2Source } from "@opencode-ai/sdk/v2"
import { once } from "es-toolkit/function"
import type { Context, Editor } from "../../opencode2/context.ts"
import type { PluginContext } from "../../plugin/context.ts"
import { getEntry } from "../../util/plain.ts"
import { underlay } from "../2x-on-classic/config/overlay.ts"
import type { HostDomains } from "../promise-v2/types.ts"
import { createOwnDomain, refuse } from "./transforms.ts"

type Reference = Parameters<ReferenceDraft["add"]>[1]

export interface Settings {
  domains: Pick<HostDomains, "command" | "skill" | "reference">
  /** The classic hooks that carry what the plugin has declared by now. */
  hooks(): Hooks
}

export function createSettings({ host, report }: PluginContext, open: () => Promise<Context>): Settings {
  const declared = { command: [] as CommandV2Info[], skill: [] as SkillV2Source[] }
  let references: [string, Reference][] = []
  let skills: SkillV2Source[] = []
  let isSealed = false

  function declare<Name extends keyof typeof declared>(name: Name, value: (typeof declared)[Name]): void {
    // What is disposed of at the end leaves an empty list.
    if (!isSealed) declared[name] = value
    else if (value.length && !isDeepStrictEqual(value, declared[name]))
      report.problem(
        `reload:${name}`,
        `its later change to the ${name} list is not applied: that is read once, at start`,
      )
  }

  /** Registers with a domain of 2.x the first time, and has it rebuilt from then on. */
  function connect<Name extends "skill" | "reference">(name: Name, edit: (editor: Editor<Name>) => void) {
    const register = once(async () => (await open())[name].transform(edit as never))
    return () => register().then(async () => (await open())[name].reload())
  }
  const addSkills = connect("skill", (editor) => {
    for (const { name, description, location, content } of skills.flatMap((each) =>
      "skill" in each ? each.skill : [],
    ))
      editor.add({ id: name, name, description, path: location, content })
  })
  const addReferences = connect("reference", (editor) => {
    for (const [name, source] of references) editor.add(name, source)
  })

  const domains: Settings["domains"] = {
    command: createOwnDomain(startCommands, async (commands) => declare("command", [...commands.values()])),
    skill: createOwnDomain(startSkills, async (sources) => {
      const wasEmbedded = skills.length
      skills = sources.filter(({ type }) => type === "embedded")
      declare(
        "skill",
        sources.filter(({ type }) => type !== "embedded"),
      )
      if (skills.length || wasEmbedded) await addSkills()
    }),
    reference: createOwnDomain(startReferences, async (all) => {
      references = [...all]
      if (host.pluginApi === "2.x") await addReferences()
      else if (!host.reference && references.some(([, { type }]) => type === "git")) refuse("reference", "a repository")
    }),
  }

  function hooks(): Hooks {
    isSealed = true
    const hasConfig = declared.command.length || declared.skill.length
    // OpenCode 1.x tells the model of them itself, once its second loader has run the plugin.
    const tellsModel = references.length && host.pluginApi === "classic" && !host.reference
    return {
      ...(hasConfig && { config: async (config) => addToConfig(config as Config, declared.command, declared.skill) }),
      ...(tellsModel && {
        "experimental.chat.system.transform": async (_input, { system }) => void system.push(...describe(references)),
      }),
    }
  }
  return { domains, hooks }
}

function startCommands(): [CommandDraft, Map<string, CommandV2Info>] {
  const commands = new Map<string, CommandV2Info>()
  const draft: CommandDraft = {
    list: () => [...commands.values()],
    get: (name) => commands.get(name),
    update: (name, edit) => edit(getEntry(commands, name, () => ({ name, template: "" }))),
    remove: (name) => void commands.delete(name),
  }
  return [draft, commands]
}

function startSkills(): [SkillDraft, SkillV2Source[]] {
  const sources: SkillV2Source[] = []
  function source(each: SkillV2Source): void {
    if (!["directory", "url", "embedded"].includes(each.type)) refuse("skill", `a source of the type "${each.type}"`)
    if (!sources.some((other) => isDeepStrictEqual(other, each))) sources.push(each)
  }
  return [{ source, list: () => sources }, sources]
}

function startReferences(): [ReferenceDraft, Map<string, Reference>] {
  const all = new Map<string, Reference>()
  const draft: ReferenceDraft = {
    add: (name, source) => void all.set(name, source),
    remove: (name) => void all.delete(name),
    list: () => [...all],
  }
  return [draft, all]
}

/** As with the other domains, what the user has set wins. */
function addToConfig(config: Config, commands: CommandV2Info[], sources: SkillV2Source[]): void {
  for (const { name, model, ...command } of commands) {
    if (!command.template && !config.command?.[name]) continue
    const choice = model && { model: `${model.providerID}/${model.id}`, variant: model.variant }
    underlay(config, { command: { [name]: { ...command, ...choice } } })
  }
  if (!sources.length) return
  const { paths = [], urls = [] } = config.skills ?? {}
  config.skills = {
    ...config.skills,
    paths: [...sources.flatMap((each) => ("path" in each ? each.path : [])), ...paths],
    urls: [...sources.flatMap((each) => ("url" in each ? each.url : [])), ...urls],
  }
}

/** As on OpenCode, the model hears only of a reference that has a description. */
function describe(references: [string, Reference][]): string[] {
  const lines = references.flatMap(([name, source]) =>
    source.type === "local" && source.description ? `- ${name} (${source.path}): ${source.description}` : [],
  )
  return lines.length ? [["These folders outside the project hold material for reference:", ...lines].join("\n")] : []
}
