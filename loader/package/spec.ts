// The host plugin reads specs at every start of a host, where loading npm's own parser would cost more than all the rest.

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
