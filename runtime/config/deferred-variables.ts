// Kilo drops a project's config, deny rules and all, if it holds an `{env:X}`, or a `{file:X}` outside the project.
// There, a plugin's options spell them `{ocp:env:X}` and `{ocp:file:X}`, which Kilo passes on and OCP fills in.

import type { Fields } from "../util/plain.ts"

/** A string, or a variable that stands for a whole JSON value. */
const STRING_OR_VARIABLE = /"(?:[^"\\\n]|\\.)*"|\{((?:env|file):[^{}\n]+)\}/g

/** Respells the variables in a plugin's options, given as JSON text. */
export function deferVariables(options: string): string {
  return options.replace(STRING_OR_VARIABLE, (string, bare?: string) =>
    bare ? `"{ocp:json:${bare}}"` : string.replace(/\{(?=(env|file):[^{}]+\})/g, "{ocp:"),
  )
}

/** Undoes `deferVariables`. */
export function restoreVariables(options: string): string {
  return options.replace(/"\{ocp:json:([^{}\n]+)\}"/g, "{$1}").replace(/\{ocp:(?=(env|file):)/g, "{")
}

export function hasDeferredVariables(options: Fields | undefined): boolean {
  return JSON.stringify(options ?? {}).includes("{ocp:")
}

/** The options that a plugin is to get. Files resolve against `folder`. */
export async function fillVariables(options: Fields | undefined, folder: string): Promise<Fields> {
  const { evaluateConfig } = await import("./parse.ts")
  return evaluateConfig(restoreVariables(JSON.stringify(options)), "its options", folder, process.env)
}
