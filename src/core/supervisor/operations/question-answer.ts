import type { Handler } from "../handler.ts";

export const questionAnswer: Handler<"question.answer"> = ({ questions }, { questionId, answer }) => {
  questions.answer(questionId, answer);
  return {};
};
