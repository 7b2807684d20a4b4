import type { Rule } from "./facts.ts";

/** Room for the start of a prompt, even if each of its characters is escaped. */
const STRING_BYTES = 2000;

export const describeRules = (rules: Rule[]): string =>
  rules.map(({ fields, marks }) => [fields.join(" "), ...marks].join("\t")).join("\n");

/**
 * An awk program over JSON lines, with `describeRules` in `RULES`. For each rule that marks a line, it prints the
 * rule's number and the line with only that rule's fields. It follows the nesting, so that nothing in a tool's input
 * or output can pass for a field. A line that ends in \002 is the unfinished last one, and only its length is printed.
 */
export const OUTLINE = String.raw`
  function isOpen(text,   end) {
    for (end = length(text); end > 0 && substr(text, end, 1) == "\\"; end--) ;
    return (length(text) - end) % 2
  }
  function outline(rule,   pieces, i, j, c, depth, skipped, path, out, text) {
    pieces = split($0, piece, "\"")
    for (i = 1; i <= pieces; i++) {
      if (!skipped || piece[i] != ":") for (j = 1; (c = substr(piece[i], j, 1)) != ""; j++) {
        if (c == "{" || c == "[") { holder[++depth] = path; opener[depth] = c }
        else if (c == "," || c == "}" || c == "]") {
          if (skipped == depth) skipped = 0
          path = holder[depth]
          if (c != ",") depth--
          else if (opener[depth] == "{") continue
        }
        if (!skipped) out = out c
      }
      if (++i > pieces) break
      text = piece[i]
      while (i < pieces && index(piece[i], "\\") && isOpen(piece[i])) {
        i++
        if (!skipped && length(text) <= ${STRING_BYTES}) text = text "\"" piece[i]
      }
      if (skipped) continue
      if (substr(piece[i + 1], 1, 1) == ":") {
        path = holder[depth] "." text
        if (!((rule, path) in wanted)) { skipped = depth; continue }
        if (substr(out, length(out)) != "{") out = out ","
      } else if (length(text) > ${STRING_BYTES}) {
        text = substr(text, 1, ${STRING_BYTES})
        sub(/u[0-9a-fA-F]?[0-9a-fA-F]?[0-9a-fA-F]?$/, "", text)
        text = substr(text, 1, length(text) - isOpen(text))
      }
      out = out "\"" text "\""
    }
    return out
  }
  BEGIN {
    rules = split(ENVIRON["RULES"], described, "\n")
    for (r = 1; r <= rules; r++) {
      marks[r] = split(described[r], word, "\t")
      for (m = 2; m <= marks[r]; m++) mark[r, m] = word[m]
      for (f = split(word[1], field, " "); f > 0; f--) wanted[r, field[f]] = 1
    }
  }
  substr($0, length($0)) == "\002" { print "torn", length($0) - 1; next }
  {
    for (r = 1; r <= rules; r++)
      for (m = 2; m <= marks[r]; m++) if (index($0, mark[r, m])) { print r - 1, outline(r); break }
  }`;
