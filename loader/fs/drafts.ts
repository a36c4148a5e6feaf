import { resolveRealPath } from "./files.ts"

/** Users link one host's config, or its whole folder, to another's. Such a file has one draft, under either name. */
export class Drafts extends Map<string, string> {
  readonly #firstNames = new Map<string, string>()

  override has(file: string): boolean {
    return super.has(this.#toKey(file))
  }

  override get(file: string): string | undefined {
    return super.get(this.#toKey(file))
  }

  override set(file: string, text: string): this {
    this.#firstNames.set(resolveRealPath(file), this.#toKey(file))
    return super.set(this.#toKey(file), text)
  }

  #toKey(file: string): string {
    return (this.size && this.#firstNames.get(resolveRealPath(file))) || file
  }
}
