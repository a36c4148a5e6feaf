import { createHash } from "node:crypto"
import { existsSync } from "node:fs"
import path from "node:path"
import type { Config } from "@opencode-ai/sdk/v2"
import { locateFolders } from "../../../../profiles/folders.ts"
import { listRules, toSetting } from "../../../convert/permissions.ts"
import type { SkillInfo } from "../../../opencode2/context.ts"
import { writeWhole } from "../../../util/write-whole.ts"
import type { AdapterContext } from "../context.ts"
import { underlay } from "./overlay.ts"

export const SKILLS_FOLDER = "skills-1"

/** Replays the plugin's skill transforms. */
export function editSkills({ registry, report }: AdapterContext): {
  skills: Map<string, SkillInfo>
  removed: Set<string>
} {
  const skills = new Map<string, SkillInfo>()
  const removed = new Set<string>()
  registry.replay("skill", {
    list: () => [...skills.values()],
    get: (id) => skills.get(id),
    add: (skill) => void skills.set(skill.id, { ...skill }),
    update(id, edit) {
      const skill = skills.get(id)
      if (skill) edit(skill)
      else report.problem(`skill-update:${id}`, `it edits the ${id} skill, which this host does not show to plugins`)
    },
    remove: (id) => void (skills.delete(id) || removed.add(id)),
  })
  return { skills, removed }
}

/** A classic host finds skills only as files, so each is written into the cache, in a folder named after its content. */
export function applySkills(adapter: AdapterContext, config: Config): void {
  const { plugin } = adapter
  const { skills, removed } = editSkills(adapter)
  const cache = path.join(locateFolders(plugin.host).cache, "ocp", SKILLS_FOLDER)
  const { confinesAddedPaths } = plugin.host.quirks
  for (const text of [...skills.values()].map(toText)) {
    const source = writeSkill(cache, confinesAddedPaths ? makeInert(text) : text)
    config.skills = { ...config.skills, paths: [source, ...(config.skills?.paths ?? [])] }
    if (confinesAddedPaths) underlay(config, { skill_path_origins: { [source]: { trusted: true, source } } })
  }
  const hidden = [...removed].filter((id) => !skills.has(id))
  const denials = hidden.map((pattern) => ({ permission: "skill", pattern, action: "deny" as const }))
  if (denials.length) config.permission = toSetting([...denials, ...listRules(config.permission)])
}

function toText({ id, name, description = name, path: source, content }: SkillInfo): string {
  const front = `---\nname: ${JSON.stringify(id)}\ndescription: ${JSON.stringify(description)}\n---\n`
  const base = source && existsSync(source) ? `\n\nThis skill's own files are in ${path.dirname(source)}\n` : ""
  return front + content + base
}

/**
 * A host that reads a skill outside the project only when it is trusted also fills in `{env:…}` and `{file:…}` there,
 * and runs its shell snippets. The text may come from a project's files, so a word joiner keeps these as text.
 */
function makeInert(text: string): string {
  return text.replace(/\{(?=(?:env|file):)|!(?=`)/g, "$&\u2060")
}

function writeSkill(cache: string, text: string): string {
  const folder = path.join(cache, createHash("sha256").update(text).digest("hex").slice(0, 16))
  const file = path.join(folder, "SKILL.md")
  if (!existsSync(file)) writeWhole(file, text)
  return folder
}
