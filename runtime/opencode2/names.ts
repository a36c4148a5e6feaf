/** The id under which 2.x knows a tool. */
export function toolID(name: string, namespace?: string): string {
  return (namespace ? `${namespace}_${name}` : name).replace(/[^\w-]/g, "_")
}

/** Whether a rule's action or resource covers `text`. Both generations let `git *` cover a bare `git`. */
export function covers(pattern: string, text: string): boolean {
  const source = pattern
    .replaceAll("\\", "/")
    .replace(/[$()+.[\]^{|}]/g, "\\$&")
    .replace(/ \*$|\*+|\?/g, (wild) => (wild === "?" ? "." : wild === " *" ? "(?: .*)?" : ".*"))
  return new RegExp(`^${source}$`, "s").test(text.replaceAll("\\", "/"))
}
