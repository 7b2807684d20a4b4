import { memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import "./markdown.css";

/** Past this, laying it out would freeze the window. */
const LONGEST = 50_000;

/** A link can have any text, so its hint shows where it leads. Only the web is linked to. */
const Link = ({ to, children }: { to: unknown; children: ReactNode }) =>
  typeof to === "string" && /^https?:\/\//i.test(to) ? (
    <a href={to} title={to} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  ) : (
    children
  );

const COMPONENTS: Components = {
  a: ({ href, children }) => <Link to={href}>{children}</Link>,
  // Fetching one would tell its server whatever its address holds.
  img: ({ alt }) => <span className="muted">[image{alt && `: ${alt}`}]</span>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

/** Somebody else's text. HTML in it is shown as it was written. */
export default memo(function Markdown({ text }: { text: string }) {
  if (text.length > LONGEST) return <p className="markdown plain">{text}</p>;
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
});
