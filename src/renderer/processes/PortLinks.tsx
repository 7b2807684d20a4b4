export function PortLinks({ ports }: { ports: number[] | null }) {
  if (!ports?.length) return null;
  return (
    <span className="ports">
      {ports.map((port) => (
        <a
          key={port}
          className="chip port figure"
          href={`http://localhost:${port}`}
          title={`Open http://localhost:${port}`}
          target="_blank"
          rel="noopener noreferrer"
        >
          :{port}
        </a>
      ))}
    </span>
  );
}
