import { z } from "zod";

type Right = "read" | "write";

export const operation = <Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  right: Right,
  description: string,
  input: Input,
  output: Output,
) => ({ right, description, input: z.strictObject(input), output: z.object(output) });
