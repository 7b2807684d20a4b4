import { useEffect, useRef } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import "../../ui/markdown.css";

const ROOT = "../../../..";
const TEXTS = import.meta.glob<string>(["../../../../*.md", "../../../../docs/*.md"], {
  query: "?raw",
  import: "default",
  eager: true,
});
const IMAGES = import.meta.glob<string>("../../../../docs/images/*", {
  query: "?url&no-inline",
  import: "default",
  eager: true,
});

/** As the manual's links spell a heading. */
const slugOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

/** `address` is a path from the project's root, which may end in a heading's fragment. */
export default function ManualPage({ address, onGo }: { address: string; onGo(address: string): void }) {
  const page = useRef<HTMLElement>(null);
  const here = new URL(address, "file:///");

  useEffect(() => {
    const wanted = address.split("#")[1];
    const headings = [...(page.current?.querySelectorAll("h1, h2, h3, h4") ?? [])];
    (
      headings.find(({ textContent }) => slugOf(textContent ?? "") === wanted) ?? headings[0]
    )?.scrollIntoView();
  }, [address]);

  const components: Components = {
    a({ href = "", children }) {
      const { protocol, pathname, hash } = new URL(href, here);
      if (protocol !== "file:")
        return (
          <a href={href} target="_blank" rel="noopener noreferrer">
            {children}
          </a>
        );
      if (!TEXTS[ROOT + pathname]) return children;
      return (
        <a
          href={href}
          onClick={(click) => {
            click.preventDefault();
            onGo(pathname + hash);
          }}
          onAuxClick={(click) => click.preventDefault()}
        >
          {children}
        </a>
      );
    },
    img: ({ src, alt }) => <img src={IMAGES[ROOT + new URL(String(src), here).pathname]} alt={alt} />,
  };

  return (
    <article ref={page} className="markdown manual">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
        {TEXTS[ROOT + here.pathname]}
      </ReactMarkdown>
    </article>
  );
}
