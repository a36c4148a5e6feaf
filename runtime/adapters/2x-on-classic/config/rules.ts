import type { PermissionConfig, PermissionRule, PermissionRuleConfig } from "@opencode-ai/sdk/v2"
import { covers } from "../../../opencode2/names.ts"

/** A classic `permission` setting as a list in which the last matching rule wins. */
export function toRules(setting: PermissionConfig | undefined): PermissionRule[] {
  const byName = typeof setting === "string" ? { "*": setting } : (setting ?? {})
  return Object.entries(byName).flatMap(([permission, value]) =>
    Object.entries(typeof value === "string" ? { "*": value } : (value ?? {})).map(
      ([pattern, action]) => ({ permission, pattern, action }) as PermissionRule,
    ),
  )
}

/**
 * The reverse. A setting names each permission once, so it cannot interleave them as a list does. Names with a star
 * keep their order, and one that recurs gets another star. A plain name goes last, with every rule that applies to it.
 */
export function toSetting(rules: PermissionRule[]): PermissionConfig {
  const isWide = ({ permission }: PermissionRule): boolean => permission.includes("*")
  const groups = new Map<string, PermissionRule[]>()
  let run: PermissionRule[] = []
  for (const rule of rules.filter(isWide)) {
    if (run[0]?.permission !== rule.permission) {
      let name = rule.permission
      while (groups.has(name)) name = name.replace("*", "**")
      run = []
      groups.set(name, run)
    }
    run.push(rule)
  }
  const plain = [...new Set(rules.filter((rule) => !isWide(rule)).map((rule) => rule.permission))]
  for (const name of plain.sort((one, other) => other.split("?").length - one.split("?").length)) {
    const applying = rules.filter(({ permission }) => covers(permission, name))
    groups.set(name, applying)
  }
  return Object.fromEntries([...groups].map(([name, group]) => [name, toPatterns(group)]))
}

function toPatterns(rules: PermissionRule[]): PermissionRuleConfig {
  const patterns = new Map<string, PermissionRule["action"]>()
  for (const { pattern, action } of rules) {
    if (pattern === "*") patterns.clear()
    patterns.delete(pattern)
    patterns.set(pattern, action)
  }
  return (patterns.size === 1 && patterns.get("*")) || Object.fromEntries(patterns)
}
