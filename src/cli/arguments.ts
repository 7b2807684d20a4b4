import { InvalidArgumentError } from "commander";

export const wholeNumber = (least: number, most: number) => (text: string) => {
  const value = /^\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
  if (!(value >= least && value <= most))
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  return value;
};
