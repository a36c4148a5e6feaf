import { expect, test } from "vitest"
import { showResult, toHostMetadata, toHostText } from "../../runtime/convert/calls/index.ts"

const place = { directory: "/repo/app", worktree: "/repo" }
const patchOf = (file, lines) => `Index: ${file}\n===\n--- ${file}\n+++ ${file}\n@@ -1,1 +1,1 @@\n${lines}\n`
const change = { status: "modified", additions: 1, deletions: 1 }

/** Results as OpenCode 2.2.5 gives them, and what OpenCode 1.19.5 gives for the same call. */
const CALLS = [
  {
    builtin: "read",
    input: { filePath: "a.txt", offset: 2 },
    content: "Read file a.txt, lines 2-3\n2: KEY\r\n3: 4: x\r\n[Output truncated. Continue reading with offset: 4]",
    metadata: { truncated: true },
    classic: {
      title: "app/a.txt",
      output: expect.stringContaining("2: KEY\n3: 4: x\n\n(Output capped at 50 KB. Showing lines 2-3. Use offset=4 to"),
      metadata: { preview: "KEY\n4: x", display: { path: "/repo/app/a.txt", lineStart: 2, lineEnd: 3, totalLines: 4 } },
    },
  },
  {
    builtin: "read",
    input: { filePath: "." },
    content: "Read directory ., entries 1-2\nz/\nKEY",
    classic: {
      output: "<path>/repo/app</path>\n<type>directory</type>\n<entries>\nKEY\nz/\n\n(2 entries)\n</entries>",
    },
  },
  {
    builtin: "write",
    input: { filePath: "a.txt" },
    content: "Created file successfully: a.txt",
    classic: { output: "Wrote file successfully.", metadata: { filepath: "/repo/app/a.txt", exists: false } },
  },
  {
    builtin: "edit",
    input: { filePath: "a.txt" },
    content: "Edited a.txt (1 replacement)",
    metadata: { files: [{ ...change, file: "a.txt", patch: patchOf("a.txt", "-  KEY\n+    b") }] },
    classic: { output: "Edit applied successfully.", metadata: { diff: patchOf("/repo/app/a.txt", "-KEY\n+  b") } },
  },
  {
    builtin: "apply_patch",
    input: {},
    content: "Success. Updated the following files:\nM b.txt",
    metadata: { files: [{ ...change, file: "b.txt", patch: patchOf("/repo/app/a.txt", "-KEY\n+b") }] },
    classic: {
      output: "Success. Updated the following files:\nM app/b.txt",
      metadata: { files: [{ type: "move", filePath: "/repo/app/a.txt", movePath: "/repo/app/b.txt" }] },
    },
  },
  {
    builtin: "bash",
    input: { command: "slow" },
    content: [
      "KEY\n\n[showing lines 9-9 of 9; full output saved to /out]\n\nCommand exceeded timeout of 5 ms. Retry with a larger timeout if the command is expected to take longer.",
      "Timed out before completion",
    ].map((text) => ({ type: "text", text })),
    metadata: { status: "completed", truncated: true, timeout: true },
    classic: {
      output: expect.stringMatching(/^\.\.\.output truncated.*\/out\n\nKEY\n\n<shell_metadata>\n.* 5 ms.*>$/s),
      metadata: { output: "KEY", exit: null, outputPath: "/out" },
    },
  },
  {
    builtin: "grep",
    input: { pattern: "x" },
    content: "No matches found",
    classic: { title: "x", output: "No files found" },
  },
  {
    builtin: "task",
    input: { description: "look" },
    content: '<subagent sessionID="child" state="completed">\nKEY\n</subagent>',
    metadata: { sessionID: "child", status: "completed" },
    classic: {
      output: '<task id="child" state="completed">\n<task_result>\nKEY\n</task_result>\n</task>',
      metadata: { sessionId: "child", parentSessionId: "parent" },
    },
  },
  {
    builtin: "todowrite",
    input: {},
    content: "Todos updated: 0/1 completed, 1 pending",
    metadata: { todos: [{ content: "KEY", status: "pending" }] },
    classic: { title: "1 todos", metadata: { todos: [{ content: "KEY", status: "pending", priority: "medium" }] } },
  },
].map(({ classic, ...call }) => ({ classic, call: { sessionID: "parent", ...call } }))

function store(call, edit) {
  const shown = showResult(place, call)
  const edited = edit(structuredClone(shown))
  const content = edited.output === shown.output ? call.content : toHostText(call, edited.output)
  return { edited, stored: { ...call, content, metadata: toHostMetadata(place, call, shown, edited) } }
}

test.for(CALLS)("a result of $call.builtin is shown as OpenCode 1.x has it", ({ call, classic }) => {
  expect(showResult(place, call)).toMatchObject(classic)
})

test.for(CALLS)("what a hook adds to a result of $call.builtin is there when it is read back", ({ call }) => {
  const { edited, stored } = store(call, ({ output, metadata: { truncated: _gone, ...metadata } }) => ({
    title: "new",
    output: `${output}\nA reminder`,
    metadata: { ...metadata, status: "checked", own: 1 },
  }))
  expect(showResult(place, stored)).toEqual(edited)
})

test.for(CALLS)("what a hook removes from a result of $call.builtin is stored nowhere", ({ call }) => {
  const { edited, stored } = store(call, (view) => JSON.parse(JSON.stringify(view).replaceAll("KEY", "***")))
  expect(JSON.stringify(stored)).not.toContain("KEY")
  expect(showResult(place, stored)).toEqual(edited)
})
