// The host plugin reads specs at every start of a host, where loading npm's own parser would cost more than all the rest.

import { type Fields, isRecord } from "../util/plain.ts"

/** The entry that starts OCP's own plugin. Other plugins do not see it, and cannot take it out. */
export const OWN_ENTRY = "./.ocp"

const NAMED = /^((?:@[^@/\s]+\/)?[\w~-][\w.~-]*)(?:@(.*))?$/s
const GIT_SOURCES = [
  /^(git[+:@]|(github|gitlab|bitbucket|gist|sourcehut):)/,
  /^[\w-][\w.-]*\/[\w.-]+(#|$)/,
  /^https?:\/\/(github\.com|gitlab\.com|bitbucket\.org)\/[^/]+\/[^/#]+(#|$)/,
]

/** `@a/b@^1` has the name `@a/b` and the source `^1`. A URL or a path has no name. */
export function splitSpec(spec: string): { name?: string; source: string } {
  const match = /^git@[^/]+:/.test(spec) ? null : NAMED.exec(spec)
  return match ? { name: match[1], source: match[2] ?? "" } : { source: spec }
}

/** An item of a config's plugin list, in the spelling of 1.x or 2.x. Nothing, if it names no plugin to load. */
export function readPluginEntry(item: unknown): { spec: string; options?: Fields } | undefined {
  const [spec, options] = Array.isArray(item) ? item : isRecord(item) ? [item.package, item.options] : [item]
  // On 2.x, "-id" switches a plugin off, and the id of one of the host's own plugins switches that on.
  if (typeof spec !== "string" || !spec || /^(-|opencode\.)|\*$(?<!@\*)/.test(spec)) return undefined
  return { spec, options: isRecord(options) ? options : undefined }
}

/** Whether a host takes this entry of its plugin list for a file or folder, and not for a package. */
export function isPath(spec: string): boolean {
  return /^(file:\/\/|\.|\/|[a-z]:[\\/])/i.test(spec)
}

export function isGit(spec: string): boolean {
  return GIT_SOURCES.some((pattern) => pattern.test(splitSpec(spec).source))
}

/** `@scope/name/sub` gives `@scope/name`. */
export function toPackageName(specifier: string): string {
  return specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/")
}
