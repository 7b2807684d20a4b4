import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { version } from "../../package.json";
import { attempt } from "../protocol/reply.ts";
import { findMachine, findSession, folderOn } from "./arguments.ts";
import { answerQuestion, readReply, sendPrompt, waitForSessions } from "./driving.ts";
import { origin } from "./origin.ts";
import { throughSetUp } from "./set-up.ts";
import { withSupervisor } from "./supervisor.ts";

const INSTRUCTIONS = `Moorage runs coding agents in terminals of their own. Start one with new, wait for it, and read its reply.
A prompt that was accepted is delivered exactly once, so never send it again. After a time-out, only wait again.
If an agent needs you, show your user its question.`;

const host = z.string().optional().describe("An SSH machine. Leave it out for this one.");
const name = z.string().describe("The session's name, or its title.");
/** Clients commonly give up on a call after a minute. */
const timeout = z.number().positive().max(86_400).default(50).describe("Seconds to wait at most.");

function createServer(): McpServer {
  const server = new McpServer({ name: "moorage", version }, { instructions: INSTRUCTIONS });
  function tool<Shape extends z.ZodRawShape>(
    toolName: string,
    effect: "reads" | "adds" | "destroys",
    description: string,
    shape: Shape,
    run: (input: z.output<z.ZodObject<Shape>>, signal: AbortSignal) => Promise<object>,
  ) {
    const inputSchema: z.ZodType = z.strictObject(shape);
    const annotations = { readOnlyHint: effect === "reads", destructiveHint: effect === "destroys" };
    server.registerTool(toolName, { description, inputSchema, annotations }, async (input, { mcpReq }) => {
      const reply = await attempt(() => run(input as z.output<z.ZodObject<Shape>>, mcpReq.signal));
      return {
        content: [{ type: "text", text: JSON.stringify(reply) }],
        structuredContent: reply,
        isError: !reply.ok,
      };
    });
  }

  tool(
    "new",
    "adds",
    "Starts an agent in a new terminal, with a first prompt if one is given. Returns the session's name.",
    {
      agent: z.string().describe("Its command: claude, codex, gemini, opencode, copilot, qwen or pi."),
      flags: z.array(z.string()).default([]),
      prompt: z.string().optional(),
      cwd: z.string().default(".").describe("The folder to work in."),
      title: z.string().optional(),
      worktree: z.string().optional().describe("A branch, to work on it in a git worktree of its own."),
      host,
    },
    ({ agent, flags, prompt, cwd, title, worktree, ...target }) =>
      throughSetUp(() =>
        withSupervisor("write", async (call) => {
          const place = { machine: await findMachine(call, target), folder: folderOn(target, cwd) };
          const { name, folder, queued, reason, warnings } = await call("node.create", {
            place,
            title,
            prompt,
            agent,
            flags,
            worktree: worktree === undefined ? undefined : { branch: worktree },
          });
          return { name, folder, queued, ...(queued && { reason }), warnings };
        }),
      ),
  );
  tool(
    "send",
    "adds",
    "Gives an agent a prompt. A busy one gets it later, and a sleeping one is woken. With wait, returns the outcome and the reply.",
    { name, text: z.string(), wait: z.boolean().default(false), timeout, host },
    ({ name, text, ...options }, signal) => sendPrompt(name, text, { ...options, signal }),
  );
  tool(
    "wait",
    "reads",
    "Waits until each agent, or any, has had the turns of all its prompts. An outcome is finished, needs-you, crashed or ended.",
    { names: z.array(name).min(1), any: z.boolean().default(false), timeout, host },
    ({ names, ...options }, signal) => waitForSessions(names, { ...options, signal }),
  );
  tool(
    "read",
    "reads",
    "An agent's last reply, and any question that it asks.",
    { name, screen: z.boolean().default(false), host },
    ({ name, ...options }) => readReply(name, options),
  );
  tool(
    "answer",
    "destroys",
    "Allows once, or denies, the question that read gave that id. It is refused unless your user has allowed agents to answer.",
    { name, answer: z.enum(["allow", "deny"]), questionId: z.string(), host },
    ({ name, answer, questionId, ...target }) =>
      answerQuestion(name, answer, { ...target, question: questionId }),
  );
  tool("status", "reads", "Every session, with its agent and what that is doing.", { host }, (target) =>
    withSupervisor("read", async (call) => {
      const { sessions, warnings } = await call("machine.status", {
        machine: await findMachine(call, target),
      });
      const rows = sessions.map(
        ({ name, title, folder, agent, turn, asleep, crashedAt, queued, parent }) => ({
          ...{ name, title, folder, agent: agent?.name ?? null, turn, asleep, crashedAt, queued, parent },
        }),
      );
      return { sessions: rows, warnings };
    }),
  );
  tool(
    "sleep",
    "adds",
    "Frees an idle agent's memory, and keeps its conversation.",
    { name, host },
    ({ name, ...target }) =>
      withSupervisor("write", async (call) =>
        call("session.sleep", { session: (await findSession(call, name, target)).session }),
      ),
  );
  tool(
    "wake",
    "adds",
    "Resumes an agent that is asleep or has crashed.",
    { name, host },
    ({ name, ...target }) =>
      withSupervisor("write", async (call) => {
        const { nodeId } = await findSession(call, name, target);
        if (!nodeId) throw new Error(`${name} is running, and has no node.`);
        return call("node.wake", { nodeId });
      }),
  );
  tool(
    "kill",
    "destroys",
    "Ends a session with all that runs in it. It takes only the exact name.",
    { name, host },
    ({ name, ...target }) =>
      withSupervisor("write", async (call) =>
        call("session.end", { session: (await findSession(call, name, { ...target, yes: true })).session }),
      ),
  );
  return server;
}

export function serve(): void {
  origin.isAgent = true;
  serveStdio(createServer);
}
