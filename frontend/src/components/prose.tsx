const CODE = /`([^`]+)`/;

/** A sentence from the server, which puts commands between backticks for the terminal's sake. */
export function Prose({ text }: { text: string }) {
  const parts = text.split(CODE);
  return <>{parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

/** The words that `Prose` shows. */
export function proseText(text: string): string {
  return text.split(CODE).join("");
}
