import type { PermissionConfig, PermissionRule } from "@opencode-ai/sdk/v2"
import { covers } from "../../v2/names.ts"

/** A classic `permission` setting as a list in which the last matching rule wins. */
export function rulesOf(setting: PermissionConfig | undefined): PermissionRule[] {
  const byName = typeof setting === "string" ? { "*": setting } : (setting ?? {})
  return Object.entries(byName).flatMap(([permission, value]) =>
    Object.entries(typeof value === "string" ? { "*": value } : (value ?? {})).map(
      ([pattern, action]) => ({ permission, pattern, action }) as PermissionRule,
    ),
  )
}

/**
 * The reverse. A setting names each permission once, so it cannot interleave them as a list does. Each name therefore
 * gets every rule that applies to it, in order, and wider names go first.
 */
export function settingOf(rules: PermissionRule[]): PermissionConfig {
  const narrowness = (name: string): number => (/[*?]/.test(name) ? name.replaceAll("*", "").length : 1000)
  const names = [...new Set(rules.map((rule) => rule.permission))].sort((a, b) => narrowness(a) - narrowness(b))
  const entries = names.map((name) => {
    const patterns = new Map<string, string>()
    for (const { permission, pattern, action } of rules) {
      if (!covers(permission, name)) continue
      if (pattern === "*") patterns.clear()
      patterns.delete(pattern)
      patterns.set(pattern, action)
    }
    return [name, (patterns.size === 1 && patterns.get("*")) || Object.fromEntries(patterns)]
  })
  return Object.fromEntries(entries)
}
