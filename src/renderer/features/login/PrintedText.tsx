const ADDRESS = /(https?:\/\/\S*[^\s.,;:'")>])/;

/** What ssh has printed, with its addresses as links. */
export function PrintedText({ id, text }: { id?: string; text: string }) {
  return (
    <p id={id} className="command-box well command">
      {text.split(ADDRESS).map((part, index) =>
        index % 2 === 0 ? (
          part
        ) : (
          <a key={index} href={part} target="_blank" rel="noreferrer">
            {part}
          </a>
        ),
      )}
    </p>
  );
}
