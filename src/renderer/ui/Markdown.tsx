import { memo, type ReactNode, use } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { isOwnHost } from "./addresses.ts";
import { OriginContext } from "./origin.tsx";
import "./markdown.css";

/** Past this, laying it out would freeze the window. */
const LONGEST = 50_000;

/** A link can have any text, so its hint shows where it leads. Only the web is linked to. */
function Link({ to, children }: { to: unknown; children: ReactNode }) {
  const origin = use(OriginContext);
  if (typeof to !== "string" || !/^https?:\/\//i.test(to) || !URL.canParse(to)) return children;
  // Another computer's localhost would open something of this one.
  if (origin && isOwnHost(new URL(to).hostname)) return children;
  return (
    <a href={to} title={to} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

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
