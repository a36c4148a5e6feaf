/** The facades whose real type declarations a project's copy carries. */
export const TYPED_FACADES: string[] = ["@opencode-ai/plugin", "@opencode-ai/sdk"]

/** A project that names another API itself is developing against it, and keeps the real package for its types. */
export function hasTypes(name: string): boolean {
  return TYPED_FACADES.includes(name)
}
