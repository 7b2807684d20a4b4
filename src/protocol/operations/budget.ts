import { z } from "zod";
import { Budget } from "../budget.ts";
import { Id, MachineId } from "../names.ts";
import { operation } from "./operation.ts";

export const budgetOperations = {
  "budget.read": operation(
    "read",
    "A machine's budget, what is used of it, and its queue.",
    { machine: MachineId },
    { ...Budget.shape, warnings: z.array(z.string()) },
  ),
  "budget.move": operation(
    "write",
    "Gives a queued node another place, counted from 1.",
    { nodeId: Id, place: z.int().min(1) },
    { place: z.int() },
  ),
  "budget.admit": operation("write", "Lets a queued node go ahead now, room or not.", { nodeId: Id }, {}),
  "budget.withdraw": operation(
    "write",
    "Takes a node that has not started yet, and has no prompt, out of the queue. A wake still starts it.",
    { nodeId: Id },
    {},
  ),
};
